if BUILD_SAMPLER
if BUILD_COMMAND
check_PROGRAMS += tests/sample/programs/read_code
tests_sample_programs_read_code_SOURCES = tests/sample/programs/read_code.c
tests_sample_programs_read_code_LDADD = $(libtrace_liblimbtrace_la_OBJECTS) -lZydis
tests_sample_programs_read_code_DEPENDENCIES = $(libtrace_liblimbtrace_la_OBJECTS)
endif
endif
