# These call the runtime's hidden functions, so they link its objects.
RUNTIME_OBJECTS = $(libtrace_liblimbtrace_la_OBJECTS)

check_PROGRAMS += tests/unit/test_tables
tests_unit_test_tables_CPPFLAGS = $(AM_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_tables_LDADD = $(RUNTIME_OBJECTS) $(CUNIT_LIBS)
tests_unit_test_tables_DEPENDENCIES = $(RUNTIME_OBJECTS)

check_PROGRAMS += tests/unit/test_unwind
tests_unit_test_unwind_CPPFLAGS = $(AM_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_unwind_LDADD = $(RUNTIME_OBJECTS) $(CUNIT_LIBS)
tests_unit_test_unwind_DEPENDENCIES = $(RUNTIME_OBJECTS)

if BUILD_COMMAND
check_PROGRAMS += tests/unit/test_durations
tests_unit_test_durations_CPPFLAGS = $(CLI_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_durations_LDADD = $(CLI_LDADD) $(CUNIT_LIBS)

check_PROGRAMS += tests/unit/test_compensate
tests_unit_test_compensate_CPPFLAGS = $(CLI_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_compensate_LDADD = $(CLI_LDADD) $(CUNIT_LIBS)
endif
