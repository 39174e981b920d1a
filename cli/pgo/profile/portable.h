/* The portable profile: what `pgo save` writes and `pgo apply` reads. doc/pgo.md describes its text. */
#ifndef CLI_PGO_PROFILE_PORTABLE_H
#define CLI_PGO_PROFILE_PORTABLE_H

#include "cli/pgo/profile/samples.h"
#include "cli/pgo/profile/unit.h"

#include <stdio.h>

#define PORTABLE_MAGIC "limbtrace-pgo"
enum { PORTABLE_VERSION = 1 };

/* The characters that a name keeps in the text, beside letters, digits and "-._~". The rest are written %XX.
 */
#define PORTABLE_NAME_CHARACTERS "$?"

typedef struct portable {
    GPtrArray *units;        /* struct pgo_unit: for GCC */
    struct samples *samples; /* for Clang */
} Portable;

struct portable *portable_new(void);
void portable_free(struct portable *portable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Portable, portable_free)

/* Adds from, as if it had run weight times, and empties it. False if a count would pass GRAPH_MAX_COUNT. */
bool portable_absorb(struct portable *into, struct portable *from, int64_t weight);

void portable_write(const struct portable *portable, FILE *stream);

/* text has length bytes and then a NUL, and is overwritten. path names it in errors, with the line. */
struct portable *portable_parse(const char *path, char *text, size_t length, GError **error);
struct portable *portable_load(const char *path, GError **error);

#endif
