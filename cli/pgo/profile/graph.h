/* A function's control-flow graph as GCC numbers it, with a count on each arc. */
#ifndef CLI_PGO_PROFILE_GRAPH_H
#define CLI_PGO_PROFILE_GRAPH_H

#include <stdbool.h>
#include <stdint.h>

enum { GRAPH_ENTRY, GRAPH_EXIT, GRAPH_FIRST_BLOCK };

/* GCC keeps 61 bits of a count; the margin lets it add a few. */
#define GRAPH_MAX_COUNT ((int64_t)1 << 58)

struct block {
    uint32_t text;      /* a hash of its lines' tokens; 0 if it has no line */
    uint32_t last_line; /* a hash of the line that holds its branch */
    unsigned first_arc, arc_count;
};

struct arc {
    unsigned from, to;
    bool fake;     /* the way out through a call that may not return, or the way back in after it */
    bool counted;  /* has a counter in the data file; known only for a graph read from GCC's notes */
    int64_t count; /* negative where a call such as fork returned more often than it was made */
};

struct graph {
    struct block *blocks;
    struct arc *arcs; /* ordered by the block that they leave */
    unsigned block_count, arc_count;
};

/* Visits the arcs that leave a block. */
#define FOR_EACH_ARC(name, graph, block)                                                               \
    for (struct arc *name = (graph)->arcs + (graph)->blocks[block].first_arc; /* NOLINT */             \
         (name) < (graph)->arcs + (graph)->blocks[block].first_arc + (graph)->blocks[block].arc_count; \
         (name)++)

void graph_add_block(struct graph *graph, uint32_t text, uint32_t last_line);

/* The arc's source must exist, and no arc may leave a later block yet. */
void graph_add_arc(struct graph *graph, struct arc arc);
void graph_clear(struct graph *graph);

/* Whether the blocks are joined alike, whatever their text and counts. */
bool graph_same_shape(const struct graph *left, const struct graph *right);

/* How often a block ran. */
double graph_block_count(const struct graph *graph, unsigned block);

/* How often any block ran: the measure of a function's share in a profile. */
double graph_weight(const struct graph *graph);

/* Derives the arcs that are not counted from those that are. False if they are not a spanning forest, or a
 * count leaves the range. */
bool graph_solve(struct graph *graph);

/* The arcs that enter each block: those of block B are arcs[first[B]] up to arcs[first[B + 1]]. */
struct inbound {
    unsigned *first;
    const struct arc **arcs;
};

struct inbound graph_inbound(const struct graph *graph);
void inbound_clear(struct inbound *inbound);

#endif
