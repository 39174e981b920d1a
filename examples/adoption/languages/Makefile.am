bin_PROGRAMS = basel
basel_SOURCES = basel.cc series.f90
CLEANFILES = series.mod
