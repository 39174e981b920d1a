check_PROGRAMS += tests/cli/symbolize
tests_cli_symbolize_CPPFLAGS = $(CLI_CPPFLAGS)
tests_cli_symbolize_SOURCES = tests/cli/symbolize.c
tests_cli_symbolize_LDADD = $(CLI_LDADD)

check_PROGRAMS += tests/unit/test_names
tests_unit_test_names_CPPFLAGS = $(CLI_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_names_SOURCES = tests/unit/test_names.c
tests_unit_test_names_LDADD = $(CLI_LDADD) $(CUNIT_LIBS)

check_PROGRAMS += tests/unit/test_text
tests_unit_test_text_CPPFLAGS = $(CLI_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_text_SOURCES = tests/unit/test_text.c
tests_unit_test_text_LDADD = $(CLI_LDADD) $(CUNIT_LIBS)
