# These call the runtime's hidden functions, so they link its archive.
RUNTIME_TEST_LDADD = libtrace/liblimbtrace.la $(CUNIT_LIBS)

check_PROGRAMS += tests/unit/test_tables
tests_unit_test_tables_CPPFLAGS = $(AM_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_tables_LDFLAGS = -static-libtool-libs
tests_unit_test_tables_LDADD = $(RUNTIME_TEST_LDADD)

check_PROGRAMS += tests/unit/test_unwind
tests_unit_test_unwind_CPPFLAGS = $(AM_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_unwind_LDFLAGS = -static-libtool-libs
tests_unit_test_unwind_LDADD = $(RUNTIME_TEST_LDADD)

if BUILD_COMMAND
check_PROGRAMS += tests/unit/test_durations
tests_unit_test_durations_CPPFLAGS = $(CLI_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_durations_LDADD = $(CLI_LDADD) $(CUNIT_LIBS)
endif
