/* Reads a notes file (.gcno): each function's graph, with the text of its blocks. */
#ifndef CLI_PGO_GCC_NOTES_H
#define CLI_PGO_GCC_NOTES_H

#include "cli/pgo/gcc/records.h"
#include "cli/pgo/profile/unit.h"
#include "cli/pgo/source/source.h"

/* Returns a unit whose counts are zero. source is the preprocessed text of the same compilation, and path
 * names the file in errors. */
struct pgo_unit *notes_parse(const char *path, GBytes *bytes, const struct source *source,
                             struct gcov_header *header, GError **error);

/* The name under which a function is saved: its symbol, less any part that GCC took from a path. */
const char *notes_routine_name(const char *symbol);

#endif
