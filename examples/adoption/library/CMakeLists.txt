# cmake -B build -DCMAKE_BUILD_TYPE=Profile && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(integrate C)

add_library(integrate integrate.c)
add_executable(area area.c)
target_link_libraries(area PRIVATE integrate)

find_package(limbtrace QUIET)
if(limbtrace_FOUND)
  limbtrace_profile(integrate area)
endif()
