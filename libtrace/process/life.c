/* What happens when the runtime is loaded and when the process exits. Recording depends on neither: hooks
 * run before the first and after the second. */
#include "libtrace/process/life.h"

#include "libtrace/clock/clock.h"
#include "libtrace/library/library.h"
#include "libtrace/process/modules.h"
#include "libtrace/process/threads.h"

#include <errno.h>
#include <pthread.h>

/* Some kernels and emulators lack MADV_WIPEONFORK. */
static void begin_child(void)
{
    this_process.key = 0;
    this_process.process = NULL;
    this_process.fork_monotonic_ns = clock_system_ns(CLOCK_MONOTONIC);
}

void life_begin(void)
{
    int saved_errno = errno;
    struct process *process = process_get();

    if (process && !process->settings->disabled) {
        pthread_atfork(NULL, NULL, begin_child);
        threads_watch_endings();
        settings_export(process->settings);
        library_notice_loads();
    }
    errno = saved_errno;
}

static __attribute__((destructor(101))) void life_end(void)
{
    struct process *process = this_process.process;
    struct process_file *file = process ? process->file : NULL;

    /* A vfork child that calls exit is not this process. */
    if (!file || file->header->pid != SYSTEM(getpid, 0))
        return;

    int saved_errno = errno;

    file->header->exit_ticks = clock_ticks(file->header);
    clock_refine(file->header);
    threads_finish(process);
    if (!process->forked)
        modules_record_all(file);
    errno = saved_errno;
}
