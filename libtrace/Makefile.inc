lib_LTLIBRARIES += libtrace/liblimbtrace.la
include_HEADERS += libtrace/limbtrace.h

# Hooks unwind through their own frames, and must not call libc functions that a program can replace.
RUNTIME_CFLAGS = -fvisibility=hidden -fasynchronous-unwind-tables -fno-stack-protector -fno-lto \
    $(BRANCH_CFLAGS)

libtrace_liblimbtrace_la_CFLAGS = $(AM_CFLAGS) $(RUNTIME_CFLAGS)
libtrace_liblimbtrace_la_SOURCES = \
    libtrace/api/control.c \
    libtrace/api/save.c \
    libtrace/api/threads.c \
    libtrace/api/walk.c \
    libtrace/api/zones.c \
    libtrace/clock/clock.c \
    libtrace/filter/filter.c \
    libtrace/filter/patterns.c \
    libtrace/format/mpi_job.c \
    libtrace/format/events.c \
    libtrace/format/gmp_names.c \
    libtrace/format/run.c \
    libtrace/hooks/calibrate.c \
    libtrace/hooks/general.c \
    libtrace/hooks/hooks.c \
    libtrace/hooks/pauses.c \
    libtrace/hooks/probe.c \
    libtrace/hooks/sampled.c \
    libtrace/hooks/sized.c \
    libtrace/hooks/slow.c \
    libtrace/hooks/verify.c \
    libtrace/names/catalog.c \
    libtrace/names/lines.c \
    libtrace/names/plain.c \
    libtrace/process/archive.c \
    libtrace/process/file.c \
    libtrace/process/jumps.c \
    libtrace/process/life.c \
    libtrace/process/modules.c \
    libtrace/process/process.c \
    libtrace/process/settings.c \
    libtrace/process/threads.c \
    libtrace/process/worker.c \
    libtrace/stack/adopt.c \
    libtrace/stack/coroutines.c \
    libtrace/stack/repair.c \
    libtrace/stack/stack.c \
    libtrace/stack/timing.c \
    libtrace/stack/walk.c \
    libtrace/system/arena.c \
    libtrace/system/dynamic.c \
    libtrace/system/kernel.c \
    libtrace/system/loader.c \
    libtrace/system/text.c \
    libtrace/timeline/timeline.c \
    libtrace/tree/adaptive.c \
    libtrace/tree/durations.c \
    libtrace/tree/merge.c \
    libtrace/tree/reset.c \
    libtrace/tree/table.c \
    libtrace/tree/tree.c \
    libtrace/unwind/dwarf.c \
    libtrace/unwind/entry_hook.c \
    libtrace/unwind/expression.c \
    libtrace/unwind/rule.c \
    libtrace/unwind/tables.c \
    libtrace/unwind/unwind.c

if X86_64
libtrace_liblimbtrace_la_SOURCES += \
    libtrace/library/calls.c \
    libtrace/library/choice.c \
    libtrace/library/fat.c \
    libtrace/library/instructions.c \
    libtrace/library/journal.c \
    libtrace/library/loads.c \
    libtrace/library/names.c \
    libtrace/library/personality.c \
    libtrace/library/pools.c \
    libtrace/library/redirect.c \
    libtrace/library/sizes.c \
    libtrace/library/trampolines.S \
    libtrace/openmp/regions.c
else
libtrace_liblimbtrace_la_SOURCES += libtrace/library/unavailable.c
endif

# Binding at load time keeps the loader's resolver out of the hooks. Threads call into the library as they
# end, so it is never unloaded. libtrace/process/jumps.c explains the aliases.
libtrace_liblimbtrace_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
    -Wl,--version-script=$(srcdir)/libtrace/exports.map -Wl,-z,now -Wl,-z,nodelete \
    -Wl,--defsym=longjmp=limbtrace_longjmp -Wl,--defsym=_longjmp=limbtrace_longjmp \
    -Wl,--defsym=siglongjmp=limbtrace_longjmp -Wl,--defsym=__longjmp_chk=limbtrace_checked_longjmp \
    -Wl,--defsym=swapcontext=limbtrace_swapcontext -Wl,--defsym=setcontext=limbtrace_setcontext
EXTRA_libtrace_liblimbtrace_la_DEPENDENCIES = libtrace/exports.map

include libtrace/sample/Makefile.inc
include libtrace/memory/Makefile.inc
