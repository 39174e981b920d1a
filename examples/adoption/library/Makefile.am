lib_LTLIBRARIES = libintegrate.la
libintegrate_la_SOURCES = integrate.c integrate.h

bin_PROGRAMS = area
area_LDADD = libintegrate.la

TESTS = area
