/* Reads the gmon.out of a program built with -pg or -p. */
#ifndef CLI_READ_GMON_GMON_H
#define CLI_READ_GMON_GMON_H

#include "cli/read/process_file.h"

bool is_gmon_file(const char *path);

/* Adds the file to a profile under construction, as a run of one process. */
bool gmon_load(struct profile *profile, const char *path, const struct read_options *options, GError **error);

#endif
