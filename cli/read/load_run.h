/* Adds one run to a profile. */
#ifndef CLI_READ_LOAD_RUN_H
#define CLI_READ_LOAD_RUN_H

#include "cli/read/process_file.h"
#include "cli/read/runs.h"

/* Files that cannot be used become warnings, unless none can: then the first one's error is the result.
 * Stores the run's symbols if it has news. */
bool load_run(struct profile *profile, const struct run *run, const struct read_options *options,
              GError **error);

#endif
