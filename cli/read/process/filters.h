/* The filters that a process was recorded with. */
#ifndef CLI_READ_PROCESS_FILTERS_H
#define CLI_READ_PROCESS_FILTERS_H

#include "cli/read/process/image.h"

void add_filters(struct profile *profile, struct image *image);

/* Warns of each pattern that matched nothing in any process. Returns the first such warning, or NULL. */
const char *warn_of_idle_filters(struct profile *profile);

#endif
