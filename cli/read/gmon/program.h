/* Finds the program behind a gmon.out, which holds no name: only where the program's code ends. */
#ifndef CLI_READ_GMON_PROGRAM_H
#define CLI_READ_GMON_PROGRAM_H

#include "cli/model/model.h"
#include "cli/read/gmon/records.h"

/* Adds it to the profile. With named NULL, it must be the only one that fits beside the file or in the
 * working directory. */
struct module *gmon_program(struct profile *profile, const char *gmon_path,
                            const struct gmon_records *records, const char *named, GError **error);

#endif
