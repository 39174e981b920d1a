PGO_LAUNCHER_FILES = \
    cli/pgo/fit/fit.c cli/pgo/fit/flow.c cli/pgo/fit/loops.c cli/pgo/fit/pair.c cli/pgo/fit/refit.c \
    cli/pgo/gcc/apply.c cli/pgo/gcc/data_write.c cli/pgo/gcc/notes.c cli/pgo/gcc/probe.c \
    cli/pgo/gcc/records.c cli/pgo/gcc/sidecar.c cli/pgo/gcc/train.c \
    cli/pgo/launch/child.c cli/pgo/launch/launch.c cli/pgo/launch/plan.c \
    cli/pgo/llvm/clang.c cli/pgo/llvm/expanded.c cli/pgo/llvm/listing.c cli/pgo/llvm/probe.c \
    cli/pgo/llvm/remap.c cli/pgo/llvm/text.c \
    cli/pgo/profile/graph.c cli/pgo/profile/index.c cli/pgo/profile/portable.c cli/pgo/profile/read.c \
    cli/pgo/profile/samples.c cli/pgo/profile/unit.c cli/pgo/profile/words.c cli/pgo/profile/write.c \
    cli/pgo/source/constants.c cli/pgo/source/source.c cli/pgo/source/tokens.c

cli_libcli_a_SOURCES += $(PGO_LAUNCHER_FILES) \
    cli/commands/pgo.c cli/commands/pgo_save.c cli/commands/pgo_status.c cli/pgo/find.c \
    cli/pgo/gcc/data_read.c cli/pgo/gcc/training.c cli/pgo/llvm/places.c cli/pgo/llvm/recording.c \
    cli/pgo/llvm/trained.c cli/pgo/status.c cli/export/llvm_sample.c

# --with-pgo-profile optimises the command. The tracer is left alone: a profile lets the compiler turn loops
# into library calls, which a hook must not make.
if WITH_PGO_PROFILE
noinst_PROGRAMS += cli/pgo/bootstrap
cli_pgo_bootstrap_CPPFLAGS = $(CLI_CPPFLAGS)
cli_pgo_bootstrap_SOURCES = \
    cli/pgo/bootstrap.c $(PGO_LAUNCHER_FILES) cli/util/error.c cli/util/output.c cli/util/text.c
cli_pgo_bootstrap_LDADD = $(CLI_LIBS) -liberty -lm

PGO_TARGETS = $(cli_libcli_a_OBJECTS) $(limbtrace_OBJECTS)
$(PGO_TARGETS): $(PGO_PROFILE) | cli/pgo/bootstrap$(EXEEXT)
$(PGO_TARGETS): private override CC := cli/pgo/bootstrap$(EXEEXT) $(PGO_PROFILE) $(CC)
endif
