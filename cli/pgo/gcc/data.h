/* Reads and writes a data file (.gcda): the counters of the functions in a notes file. */
#ifndef CLI_PGO_GCC_DATA_H
#define CLI_PGO_GCC_DATA_H

#include "cli/pgo/gcc/records.h"
#include "cli/pgo/profile/unit.h"

/* Fills in the counts of a unit that came from the notes with this header. The targets of calls are left as
 * GCC's numbers for them. path names the file in errors. */
bool data_parse(const char *path, GBytes *bytes, struct gcov_header notes, struct pgo_unit *unit,
                GError **error);

/* Names the targets of the calls in these units, which must be all those of one build. */
void data_name_targets(GPtrArray *units);

/* The data file for a unit that came from the notes with this header. It leaves out routines with no graph.
 */
GByteArray *data_format(const struct pgo_unit *unit, struct gcov_header header);

#endif
