#include "libtrace/hooks/slow.h"
#include "libtrace/limbtrace.h"

#include <errno.h>

int limbtrace_start(void)
{
    struct process *process = process_get();
    struct slow_section section;

    if (!process)
        return ENOMEM;
    process_set_paused(process, false);

    /* This creates the file, so that a failure can be returned. */
    slow_begin(&section, CALLER_STACK());
    if (section.worker)
        gate_set(section.worker->tree.record, GATE_CHECK);
    slow_end(&section);
    return process->settings->disabled ? EPERM : process->error;
}

int limbtrace_stop(void)
{
    struct process *process = process_get();

    if (!process)
        return ENOMEM;
    process_set_paused(process, true);
    return 0;
}
