#include "libtrace/hooks/slow.h"
#include "libtrace/hooks/verify.h"
#include "libtrace/limbtrace.h"

#include <errno.h>

int limbtrace_start(void)
{
    struct process *process = process_get();
    struct slow_section section;

    if (!process)
        return ENOMEM;
    process_control(process, CONTROL_START);

    /* This creates the file, so that a failure can be returned. */
    slow_begin(&section, CALLER_STACK());
    slow_end(&section);
    verify_position(RETURN_ADDRESS(), CALLER_STACK());
    return process->settings->disabled ? EPERM : process->error;
}

static int control(enum control change)
{
    struct process *process = process_get();

    if (!process)
        return ENOMEM;
    process_control(process, change);
    return 0;
}

int limbtrace_stop(void)
{
    return control(CONTROL_STOP);
}

int limbtrace_reset(void)
{
    return control(CONTROL_RESET);
}
