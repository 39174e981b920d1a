cli_libcli_a_SOURCES += \
    cli/analysis/lines.c cli/analysis/metric.c cli/analysis/timeline.c cli/commands/export.c cli/export/arcs.c \
    cli/export/callgrind.c cli/export/chrome.c cli/export/dot.c cli/export/flame.c cli/export/folded.c \
    cli/export/html.c cli/export/html_data.c cli/export/html_source.c cli/export/pprof.c cli/export/svg.c

cli_libcli_a_SOURCES += \
    cli/commands/diff.c cli/diff/comparison.c cli/diff/gate.c cli/diff/json.c cli/diff/statistics.c \
    cli/diff/svg.c cli/diff/text.c

cli_libcli_a_SOURCES += \
    cli/commands/merge.c cli/merge/read.c cli/merge/sample_tables.c cli/merge/schema.c cli/merge/sum.c \
    cli/merge/thread_tables.c cli/merge/tree_tables.c cli/merge/write.c

cli_libcli_a_SOURCES += cli/commands/top.c cli/top/screen.c cli/top/target.c cli/top/watch.c

cli_libcli_a_SOURCES += \
    cli/read/process/timeline.c cli/report/ranks.c cli/util/options.c libtrace/format/mpi_job.c \
    libtrace/system/kernel.c

dist_bin_SCRIPTS = scripts/limbtrace-compare-revisions

EXPORT_GENERATED = cli/export/assets.c cli/export/pprof.pb-c.c cli/export/pprof.pb-c.h
nodist_cli_libcli_a_SOURCES = $(EXPORT_GENERATED)
BUILT_SOURCES += cli/export/pprof.pb-c.h
CLEANFILES += $(EXPORT_GENERATED)

cli/export/pprof.pb-c.c cli/export/libcli_a-pprof.$(OBJEXT): cli/export/pprof.pb-c.h
cli/export/pprof.pb-c.h: $(srcdir)/cli/export/pprof.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/cli/export/pprof.proto

PAGE = $(srcdir)/cli/export/page
PAGE_MODULES = $(patsubst %,$(PAGE)/%.js,dom format tree stage table flame lists charts source details timeline main)

cli/export/assets.c: $(srcdir)/cli/export/embed-assets $(PAGE_MODULES) $(PAGE)/page.css $(PAGE)/svg.js \
    $(PAGE)/vendor/d3.min.js
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(srcdir)/cli/export/embed-assets $(PAGE) $(PAGE_MODULES) >$@.new && mv $@.new $@
