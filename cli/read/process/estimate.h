/* Adaptive mode times only some calls. This gives each edge the times that timing all would have. */
#ifndef CLI_READ_PROCESS_ESTIMATE_H
#define CLI_READ_PROCESS_ESTIMATE_H

#include "cli/read/process/edges.h"

/* Sets timed_calls, cost, whole_ticks, self_ticks and sampling_error_ticks. */
void estimate_times(struct edges *edges);

#endif
