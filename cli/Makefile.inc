# Everything but main() is an archive, so that unit tests and fuzzers link the same code.
CLI_CPPFLAGS = $(AM_CPPFLAGS) $(CLI_CFLAGS)
CLI_LDADD = cli/libcli.a $(CLI_LIBS) -liberty -lm

noinst_LIBRARIES += cli/libcli.a
cli_libcli_a_CPPFLAGS = $(CLI_CPPFLAGS)
cli_libcli_a_SOURCES = cli/util/error.c cli/util/error.h

bin_PROGRAMS += limbtrace
limbtrace_CPPFLAGS = $(CLI_CPPFLAGS)
limbtrace_SOURCES = cli/main.c cli/commands/commands.h
limbtrace_LDADD = $(CLI_LDADD)

cli_libcli_a_SOURCES += \
    cli/model/build.c cli/model/build.h cli/model/durations.c cli/model/durations.h cli/model/finish.c \
    cli/model/model.c cli/model/model.h libtrace/format/run.c libtrace/system/text.c

cli_libcli_a_SOURCES += \
    cli/util/json.c cli/util/output.c cli/util/table.c cli/util/table_text.c cli/util/terminal.c \
    cli/util/text.c cli/util/units.c

cli_libcli_a_SOURCES += \
    cli/symbols/dwarf_index.c cli/symbols/elf_index.c cli/symbols/module_file.c cli/symbols/names.c \
    cli/symbols/resolver.c cli/symbols/spans.c cli/symbols/store.c cli/symbols/symbols.c
