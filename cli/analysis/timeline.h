/* What every view of the timeline needs. */
#ifndef CLI_ANALYSIS_TIMELINE_H
#define CLI_ANALYSIS_TIMELINE_H

#include "cli/model/model.h"

/* The start of the earliest call. */
uint64_t timeline_origin_ns(const struct profile *profile);

/* What was kept and dropped, and how to keep more. Free it with g_free. */
char *timeline_summary(const struct profile *profile);

#endif
