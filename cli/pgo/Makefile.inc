cli_libcli_a_SOURCES += \
    cli/commands/pgo.c cli/commands/pgo_save.c cli/commands/pgo_status.c cli/pgo/find.c cli/pgo/fit/fit.c \
    cli/pgo/fit/flow.c cli/pgo/fit/loops.c cli/pgo/fit/pair.c cli/pgo/fit/refit.c cli/pgo/gcc/apply.c \
    cli/pgo/gcc/data_read.c cli/pgo/gcc/data_write.c cli/pgo/gcc/notes.c cli/pgo/gcc/probe.c \
    cli/pgo/gcc/records.c cli/pgo/gcc/sidecar.c cli/pgo/gcc/train.c cli/pgo/gcc/training.c \
    cli/pgo/launch/child.c cli/pgo/launch/launch.c cli/pgo/launch/plan.c cli/pgo/llvm/clang.c \
    cli/pgo/llvm/listing.c cli/pgo/llvm/probe.c cli/pgo/llvm/remap.c cli/pgo/llvm/text.c \
    cli/pgo/profile/graph.c cli/pgo/profile/index.c cli/pgo/profile/portable.c cli/pgo/profile/read.c \
    cli/pgo/profile/samples.c cli/pgo/profile/unit.c cli/pgo/profile/words.c cli/pgo/profile/write.c \
    cli/pgo/source/constants.c cli/pgo/source/source.c cli/pgo/source/tokens.c cli/pgo/status.c
