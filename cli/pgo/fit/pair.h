/* Finds, for the blocks of a function that has changed, the blocks that they were. */
#ifndef CLI_PGO_FIT_PAIR_H
#define CLI_PGO_FIT_PAIR_H

#include "cli/pgo/profile/graph.h"

enum likeness {
    LIKE_NOTHING,
    LIKE_PLACE,  /* other text, in the same place of the graph */
    LIKE_BRANCH, /* other text that ends with the same condition */
    LIKE_TEXT,
};

struct partner {
    enum likeness likeness;
    unsigned block; /* in the old graph */
};

/* One partner for each block of today's graph; no old block is used twice. Free it with g_free. */
struct partner *pair_blocks(const struct graph *old, const struct graph *today);

/* How many of a block's arcs are not fake. */
unsigned block_ways(const struct graph *graph, unsigned block);

#endif
