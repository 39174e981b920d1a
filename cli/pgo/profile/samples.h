/* Samples by source line, as LLVM wants them, with the text of those lines so that they can be found again.
 * Names are interned strings. */
#ifndef CLI_PGO_PROFILE_SAMPLES_H
#define CLI_PGO_PROFILE_SAMPLES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SAMPLE_MAX_DEPTH = 256, SAMPLE_MAX_OFFSET = 0xffff };

/* A place in a function. */
struct sample_frame {
    const char *function;
    uint32_t listing;       /* the hash of the function's listing; 0 if it has none */
    unsigned offset;        /* in lines from the function's first */
    unsigned discriminator; /* which block of that line */
};

enum sample_kind { SAMPLE_ENTRIES, SAMPLE_LINE, SAMPLE_CALLS };

struct sample_count {
    enum sample_kind kind;
    int64_t count;
    const char *callee; /* for SAMPLE_CALLS */
    unsigned depth;
    struct sample_frame frames[]; /* a function that has code of its own, then those inlined at each place */
};

struct listed_line {
    unsigned offset;
    uint32_t text;
};

/* A function's lines that have tokens. */
struct listing {
    const char *function;
    uint32_t hash;
    GArray *lines; /* struct listed_line, by rising offset */
};

typedef struct samples {
    GPtrArray *counts;   /* struct sample_count */
    GPtrArray *listings; /* struct listing */
} Samples;

struct samples *samples_new(void);
void samples_free(struct samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)

/* Copies depth frames, which must be 1 to SAMPLE_MAX_DEPTH. */
struct sample_count *samples_add(struct samples *samples, enum sample_kind kind, int64_t count,
                                 const struct sample_frame *frames, unsigned depth);
struct listing *samples_add_listing(struct samples *samples, const char *function, uint32_t hash);

/* Sorts, so that a place's count precedes its calls and then what is inlined there, and adds up what is
 * equal. */
void samples_normalise(struct samples *samples);

/* In normalised samples; NULL if there is none. */
const struct listing *samples_find_listing(const struct samples *samples, const char *function,
                                           uint32_t hash);

/* Empties from. False if a count would pass GRAPH_MAX_COUNT. */
bool samples_absorb(struct samples *into, struct samples *from, int64_t weight);

#endif
