/* Reads what `pgo train` and the training runs left in a build directory. */
#ifndef CLI_PGO_GCC_TRAINING_H
#define CLI_PGO_GCC_TRAINING_H

#include "cli/pgo/profile/unit.h"

/* The objects under a directory that have any file of a training build: their paths without a suffix, sorted.
 */
GPtrArray *training_find(const char *directory, GError **error);

/* The functions of one such object, with counts of zero. */
struct pgo_unit *training_load_notes(const char *stem, GError **error);

/* Adds a unit with its counts for each of these objects that was part of a program that ran. */
bool training_load_counts(GPtrArray *stems, GPtrArray *units, GError **error);

#endif
