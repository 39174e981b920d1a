# cmake -B build -DCMAKE_BUILD_TYPE=Profile && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(basel CXX Fortran)

add_executable(basel basel.cc series.f90)

find_package(limbtrace REQUIRED)
limbtrace_profile(basel)
