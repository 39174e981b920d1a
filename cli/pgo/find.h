#ifndef CLI_PGO_FIND_H
#define CLI_PGO_FIND_H

#include "cli/util/error.h"

/* The files under a directory that end in one of the suffixes: their paths without it, each once, in an order
 * that depends only on their names. Symbolic links are not followed. */
GPtrArray *find_stems(const char *directory, const char *const *suffixes, GError **error);

#endif
