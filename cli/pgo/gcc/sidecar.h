/* The file that `pgo train` leaves beside an object: the preprocessed source, compressed, and tied to the
 * notes of the same compilation. */
#ifndef CLI_PGO_GCC_SIDECAR_H
#define CLI_PGO_GCC_SIDECAR_H

#include "cli/util/error.h"

#include <stdint.h>

#define SIDECAR_SUFFIX ".limbtrace.gz"

bool sidecar_write(const char *path, GBytes *notes, const char *text, GError **error);

/* Returns the text, and in *same_notes whether it was written with these notes. */
char *sidecar_read(const char *path, GBytes *notes, bool *same_notes, GError **error);

#endif
