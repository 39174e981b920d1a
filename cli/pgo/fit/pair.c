#include "cli/pgo/fit/pair.h"

#include "cli/pgo/profile/counts.h"

#include <glib.h>

/* Neighbours are compared each with each, up to this many pairs for a block. */
enum { MAX_NEIGHBOUR_PAIRS = 1 << 20 };

enum { OLD, TODAY, SIDES };

struct pairing {
    const struct graph *graphs[SIDES];
    struct inbound inbound[SIDES];
    bool *taken[SIDES];
    struct partner *partners;
    unsigned *paired, paired_count; /* today's blocks, in the order in which they found a partner */
};

struct keyed_block {
    uint32_t key;
    unsigned block;
};

unsigned block_ways(const struct graph *graph, unsigned block)
{
    unsigned ways = 0;

    FOR_EACH_ARC (arc, graph, block)
        ways += !arc->fake;
    return ways;
}

static enum likeness likeness_of(const struct pairing *pairing, unsigned old, unsigned today)
{
    const struct block *before = &pairing->graphs[OLD]->blocks[old],
                       *now = &pairing->graphs[TODAY]->blocks[today];

    if (pairing->taken[OLD][old] || pairing->taken[TODAY][today])
        return LIKE_NOTHING;
    if (before->text == now->text)
        return LIKE_TEXT;

    unsigned old_ways = block_ways(pairing->graphs[OLD], old),
             ways = block_ways(pairing->graphs[TODAY], today);

    if (before->last_line == now->last_line && old_ways > 1 && ways > 1)
        return LIKE_BRANCH;
    return old_ways == ways ? LIKE_PLACE : LIKE_NOTHING;
}

static void pair_if(struct pairing *pairing, unsigned old, unsigned today, enum likeness least)
{
    enum likeness likeness = likeness_of(pairing, old, today);

    if (likeness < least)
        return;
    pairing->partners[today] = (struct partner){likeness, old};
    pairing->taken[OLD][old] = pairing->taken[TODAY][today] = true;
    pairing->paired[pairing->paired_count++] = today;
}

static unsigned neighbour_count(const struct pairing *pairing, int side, unsigned block, bool forward)
{
    const unsigned *first = pairing->inbound[side].first;

    return forward ? pairing->graphs[side]->blocks[block].arc_count : first[block + 1] - first[block];
}

static unsigned neighbour(const struct pairing *pairing, int side, unsigned block, bool forward,
                          unsigned index)
{
    const struct graph *graph = pairing->graphs[side];
    const struct inbound *inbound = &pairing->inbound[side];

    return forward ? graph->arcs[graph->blocks[block].first_arc + index].to
                   : inbound->arcs[inbound->first[block] + index]->from;
}

/* Pairs the neighbours of a pair: by position where both have as many, then by text alone. */
static void pair_neighbours(struct pairing *pairing, unsigned today, bool forward, enum likeness least)
{
    const unsigned old = pairing->partners[today].block;
    const unsigned old_count = neighbour_count(pairing, OLD, old, forward);
    const unsigned count = neighbour_count(pairing, TODAY, today, forward);

    for (unsigned i = 0; old_count == count && i < count; i++)
        pair_if(pairing, neighbour(pairing, OLD, old, forward, i),
                neighbour(pairing, TODAY, today, forward, i), least);
    if ((uint64_t)old_count * count > MAX_NEIGHBOUR_PAIRS)
        return;
    for (unsigned i = 0; i < count; i++) {
        unsigned next = neighbour(pairing, TODAY, today, forward, i);

        for (unsigned j = 0; j < old_count && !pairing->taken[TODAY][next]; j++)
            pair_if(pairing, neighbour(pairing, OLD, old, forward, j), next, LIKE_TEXT);
    }
}

static void spread(struct pairing *pairing, enum likeness least)
{
    for (unsigned i = 0; i < pairing->paired_count; i++)
        pair_neighbours(pairing, pairing->paired[i], true, least);
    for (unsigned i = 0; i < pairing->paired_count; i++) {
        if (pairing->paired[i] != GRAPH_EXIT)
            pair_neighbours(pairing, pairing->paired[i], false, MAX(least, LIKE_BRANCH));
        pair_neighbours(pairing, pairing->paired[i], true, least);
    }
}

static int compare_keys(const void *left, const void *right)
{
    return ORDER(((const struct keyed_block *)left)->key, ((const struct keyed_block *)right)->key);
}

static GArray *free_blocks_by_key(const struct pairing *pairing, int side, enum likeness likeness)
{
    const struct graph *graph = pairing->graphs[side];
    GArray *blocks = g_array_new(false, false, sizeof(struct keyed_block));

    for (unsigned i = GRAPH_FIRST_BLOCK; i < graph->block_count; i++) {
        struct keyed_block keyed = {
            likeness == LIKE_TEXT ? graph->blocks[i].text : graph->blocks[i].last_line, i};

        if (keyed.key && !pairing->taken[side][i] && (likeness == LIKE_TEXT || block_ways(graph, i) > 1))
            g_array_append_val(blocks, keyed);
    }
    g_array_sort(blocks, compare_keys);
    return blocks;
}

static unsigned run_length(const GArray *blocks, unsigned start, uint32_t key)
{
    unsigned end = start;

    while (end < blocks->len && g_array_index(blocks, struct keyed_block, end).key == key)
        end++;
    return end - start;
}

/* Pairs, in order, the free blocks with a text or a condition that both graphs have equally often. */
static void pair_by_key(struct pairing *pairing, enum likeness likeness, unsigned most_often)
{
    g_autoptr(GArray) old = free_blocks_by_key(pairing, OLD, likeness);
    g_autoptr(GArray) today = free_blocks_by_key(pairing, TODAY, likeness);
    const struct keyed_block *before = (void *)old->data, *now = (void *)today->data;

    for (unsigned i = 0, j = 0; i < old->len && j < today->len;) {
        uint32_t key = MIN(before[i].key, now[j].key);
        unsigned old_count = run_length(old, i, key), count = run_length(today, j, key);

        for (unsigned k = 0; old_count == count && count <= most_often && k < count; k++)
            pair_if(pairing, before[i + k].block, now[j + k].block, likeness);
        i += old_count;
        j += count;
    }
    spread(pairing, likeness);
}

struct partner *pair_blocks(const struct graph *old, const struct graph *today)
{
    g_autofree bool *old_taken = g_new0(bool, old->block_count), *taken = g_new0(bool, today->block_count);
    g_autofree unsigned *paired = g_new(unsigned, today->block_count);
    struct pairing pairing = {
        .graphs = {old, today},
        .inbound = {graph_inbound(old), graph_inbound(today)},
        .taken = {old_taken, taken},
        .partners = g_new0(struct partner, today->block_count),
        .paired = paired,
    };

    pair_if(&pairing, GRAPH_ENTRY, GRAPH_ENTRY, LIKE_NOTHING);
    pair_if(&pairing, GRAPH_EXIT, GRAPH_EXIT, LIKE_NOTHING);
    pair_by_key(&pairing, LIKE_TEXT, 1);
    pair_by_key(&pairing, LIKE_TEXT, UINT_MAX);
    pair_by_key(&pairing, LIKE_BRANCH, UINT_MAX);
    spread(&pairing, LIKE_PLACE);
    inbound_clear(&pairing.inbound[OLD]);
    inbound_clear(&pairing.inbound[TODAY]);
    return pairing.partners;
}
