# Everything but main() is an archive, so that unit tests and fuzzers link the same code.
CLI_CPPFLAGS = $(AM_CPPFLAGS) $(CLI_CFLAGS) \
    -DINSTALLED_BIN_DIRECTORY='"$(bindir)"' -DINSTALLED_LIB_DIRECTORY='"$(libdir)"'
CLI_LDADD = cli/libcli.a $(CLI_LIBS) -liberty -lZydis -lm

noinst_LIBRARIES += cli/libcli.a
cli_libcli_a_CPPFLAGS = $(CLI_CPPFLAGS)
cli_libcli_a_SOURCES = cli/util/error.c cli/util/error.h

bin_PROGRAMS += limbtrace
limbtrace_CPPFLAGS = $(CLI_CPPFLAGS)
limbtrace_SOURCES = cli/main.c cli/commands/commands.h
limbtrace_LDADD = $(CLI_LDADD)

cli_libcli_a_SOURCES += \
    cli/model/build.c cli/model/build.h cli/model/durations.c cli/model/durations.h cli/model/finish.c \
    cli/model/model.c cli/model/model.h libtrace/format/gmp_names.c libtrace/format/run.c libtrace/system/text.c

cli_libcli_a_SOURCES += \
    cli/util/abbreviate.c cli/util/json.c cli/util/output.c cli/util/table.c cli/util/table_text.c \
    cli/util/terminal.c cli/util/text.c cli/util/units.c

cli_libcli_a_SOURCES += \
    cli/read/fate.c cli/read/load.c cli/read/load_options.c cli/read/load_run.c cli/read/note.c \
    cli/read/runs.c cli/read/journal.c cli/read/process/openers.c

cli_libcli_a_SOURCES += \
    cli/commands/doctor.c cli/doctor/diagnosis.c cli/doctor/binary.c cli/doctor/machine.c cli/doctor/program.c

cli_libcli_a_SOURCES += \
    cli/commands/record.c cli/record/child.c cli/record/forecast.c cli/record/inspect.c cli/record/libraries.c cli/record/preload.c \
    cli/record/settings.c

cli_libcli_a_SOURCES += \
    cli/commands/report.c cli/report/advice.c cli/report/algorithms.c cli/report/branches.c \
    cli/report/callers.c cli/report/cells.c cli/report/exclusion.c cli/report/flat.c cli/report/heading.c \
    cli/report/modules.c cli/report/overhead.c cli/report/positions.c cli/report/processes.c \
    cli/report/records.c cli/report/recursion.c cli/report/report.c cli/report/reverse.c \
    cli/report/run_list.c cli/report/select.c cli/report/sizes.c cli/report/slowest.c cli/report/spectrum.c \
    cli/report/summary.c cli/report/threads.c cli/report/tree.c cli/report/views.c

cli_libcli_a_SOURCES += \
    cli/read/process_file.c cli/read/process/calls.c cli/read/process/code.c cli/read/process/compensate.c \
    cli/read/process/edges.c cli/read/process/estimate.c cli/read/process/image.c cli/read/process/tree.c

cli_libcli_a_SOURCES += \
    cli/symbols/dwarf_index.c cli/symbols/elf_index.c cli/symbols/module_file.c cli/symbols/names.c \
    cli/symbols/resolver.c cli/symbols/spans.c cli/symbols/store.c cli/symbols/symbols.c

cli_libcli_a_SOURCES += cli/commands/control.c cli/control/live.c cli/merge/memory_tables.c \
    cli/read/process/filters.c cli/read/process/heap.c cli/report/memory.c

include cli/pgo/Makefile.inc

cli_libcli_a_SOURCES += \
    cli/analysis/shares.c cli/annotate/annotate.c cli/annotate/disassembler.c cli/annotate/listing.c \
    cli/commands/annotate.c cli/read/gmon/gmon.c cli/read/gmon/graph.c cli/read/gmon/program.c \
    cli/read/gmon/records.c cli/read/places.c cli/read/process/samples.c cli/read/process/sampling.c \
    cli/read/sample_warnings.c cli/record/events.c cli/report/heat_cells.c cli/report/lines.c \
    cli/report/sampling.c cli/report/sources.c cli/util/source_file.c libtrace/format/events.c
