#ifndef CLI_READ_SAMPLE_WARNINGS_H
#define CLI_READ_SAMPLE_WARNINGS_H

#include "cli/read/process_file.h"

/* Warns of what a finished profile's samples miss: time, waits and names. */
void warn_of_sample_gaps(struct profile *profile, const struct read_options *options);

#endif
