/* What C and C++ source says, line by line, as hashes of its tokens. Comments and spacing do not count. A
 * name that stands for a constant (an enumerator or a const object with an initialiser) counts together with
 * its value. */
#ifndef CLI_PGO_SOURCE_SOURCE_H
#define CLI_PGO_SOURCE_SOURCE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A line that has tokens. */
struct source_text {
    unsigned line;
    int outer_depth, depth; /* how many braces are open at its start and at its end */
    bool has_brace;
    uint64_t hash;
    uint64_t shift; /* what a hash is multiplied by when this line is appended to it */
};

typedef struct source Source;

struct source *source_new(void);
void source_free(struct source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Adds the text of a file, or of the preprocessor's output; line markers and #line are followed. The text
 * ends with a NUL. */
void source_add(struct source *source, const char *file, const char *text);

bool source_has_file(const struct source *source, const char *file);

/* The lines of a file from first to last that have tokens, in order. */
const struct source_text *source_lines(const struct source *source, const char *file, unsigned first,
                                       unsigned last, unsigned *count);

/* A hash of the tokens from line first to line last, wherever the lines break; 0 if there are none. */
uint64_t source_hash(const struct source *source, const char *file, unsigned first, unsigned last);

/* The lines of the function that starts at line first: up to its closing brace, and no further than line
 * last. */
const struct source_text *source_function(const struct source *source, const char *file, unsigned first,
                                          unsigned last, unsigned *count);

/* Appends one hash to another. */
uint64_t hash_append(uint64_t hash, uint64_t next);

/* A hash in 32 bits that is 0 only for 0. */
uint32_t hash_shorten(uint64_t hash);

#endif
