# These call the runtime's hidden functions, so they compile the files that they need.
RUNTIME_BASE_FILES = libtrace/system/kernel.c libtrace/system/text.c

check_PROGRAMS += tests/unit/test_tables
tests_unit_test_tables_CPPFLAGS = $(AM_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_tables_SOURCES = \
    tests/unit/test_tables.c libtrace/system/arena.c libtrace/tree/table.c $(RUNTIME_BASE_FILES)
tests_unit_test_tables_LDADD = $(CUNIT_LIBS)

check_PROGRAMS += tests/unit/test_unwind
tests_unit_test_unwind_CPPFLAGS = $(AM_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_unwind_SOURCES = \
    tests/unit/test_unwind.c libtrace/system/loader.c libtrace/unwind/dwarf.c libtrace/unwind/expression.c \
    libtrace/unwind/rule.c libtrace/unwind/tables.c libtrace/unwind/unwind.c $(RUNTIME_BASE_FILES)
tests_unit_test_unwind_LDADD = $(CUNIT_LIBS)

if BUILD_COMMAND
check_PROGRAMS += tests/unit/test_durations
tests_unit_test_durations_CPPFLAGS = $(CLI_CPPFLAGS) $(CUNIT_CFLAGS)
tests_unit_test_durations_LDADD = $(CLI_LDADD) $(CUNIT_LIBS)
endif
