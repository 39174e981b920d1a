/* Lists a function's lines from the source files as they are on disk. */
#ifndef CLI_PGO_LLVM_LISTING_H
#define CLI_PGO_LLVM_LISTING_H

#include "cli/pgo/profile/samples.h"
#include "cli/pgo/source/source.h"

/* Reads a file into source, unless it is there already. False if it cannot be read. */
bool listing_read_file(struct source *source, const char *path);

/* The name that source knows a file by: its path, or the longest tail of it that a line marker gave. */
const char *listing_file_name(const struct source *source, const char *path);

/* Adds the listing of the function that starts at a line of a file; NULL if there is no such text. A file
 * that does not exist is looked for among the names that #line gave in the files read so far. */
struct listing *listing_add(struct samples *samples, struct source *source, const char *function,
                            const char *path, unsigned line);

#endif
