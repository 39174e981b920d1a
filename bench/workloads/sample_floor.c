/* The least that sampling by signal at 1 kHz can cost: the interrupt, and a handler that does nothing.
 * Build as a shared library and preload it. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void do_nothing(int number)
{
    (void)number;
}

__attribute__((constructor)) static void start(void)
{
    struct perf_event_attr clock = {.size = sizeof clock,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = 1000000,
                                    .exclude_kernel = 1};
    int counter = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);

    if (counter < 0 || signal(SIGIO, do_nothing) == SIG_ERR || fcntl(counter, F_SETOWN, getpid()) < 0 ||
        fcntl(counter, F_SETFL, O_ASYNC) < 0) {
        perror("sample_floor");
        exit(1);
    }
}
