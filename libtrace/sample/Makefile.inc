if BUILD_SAMPLER
libtrace_liblimbtrace_la_SOURCES += \
    libtrace/sample/effect.c libtrace/sample/instruction.c libtrace/sample/interpose.c \
    libtrace/sample/layout.c libtrace/sample/libunwind.c libtrace/sample/machine.c libtrace/sample/sampler.c \
    libtrace/sample/signal.c libtrace/sample/sources.c libtrace/sample/store.c libtrace/sample/take.c \
    libtrace/sample/threads.c libtrace/sample/trace.c libtrace/sample/waits.c libtrace/sample/watcher.c

SAMPLER_STANDS_IN_FOR = pthread_create thrd_create pthread_sigmask sigprocmask sigaction signal \
    __sysv_signal dlclose unshare setns
SAMPLER_ALIAS = -Wl,--defsym=$(name)=limbtrace_$(name)
libtrace_liblimbtrace_la_LDFLAGS += $(foreach name,$(SAMPLER_STANDS_IN_FOR),$(SAMPLER_ALIAS))
else
libtrace_liblimbtrace_la_SOURCES += libtrace/sample/absent.c
endif
