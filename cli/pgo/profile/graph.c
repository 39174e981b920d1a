#include "cli/pgo/profile/graph.h"

#include <glib.h>

/* An array is full whenever its length is a power of two. */
static void *with_room(void *array, size_t length, size_t element_bytes)
{
    return (length & (length - 1)) == 0 ? g_realloc_n(array, MAX(2 * length, 1), element_bytes) : array;
}

void graph_add_block(struct graph *graph, uint32_t text, uint32_t last_line)
{
    graph->blocks = with_room(graph->blocks, graph->block_count, sizeof *graph->blocks);
    graph->blocks[graph->block_count++] = (struct block){.text = text, .last_line = last_line};
}

void graph_add_arc(struct graph *graph, struct arc arc)
{
    struct block *block = &graph->blocks[arc.from];

    if (block->arc_count++ == 0)
        block->first_arc = graph->arc_count;
    graph->arcs = with_room(graph->arcs, graph->arc_count, sizeof *graph->arcs);
    graph->arcs[graph->arc_count++] = arc;
}

void graph_clear(struct graph *graph)
{
    g_free(graph->blocks);
    g_free(graph->arcs);
    *graph = (struct graph){0};
}

bool graph_same_shape(const struct graph *left, const struct graph *right)
{
    if (left->block_count != right->block_count || left->arc_count != right->arc_count)
        return false;
    for (unsigned i = 0; i < left->arc_count; i++) {
        const struct arc *one = &left->arcs[i], *other = &right->arcs[i];

        if (one->from != other->from || one->to != other->to || one->fake != other->fake)
            return false;
    }
    return true;
}

double graph_block_count(const struct graph *graph, unsigned block)
{
    double count = 0;

    FOR_EACH_ARC (arc, graph, block)
        count += (double)MAX(arc->count, 0);
    return count;
}

double graph_weight(const struct graph *graph)
{
    double weight = 0;

    for (unsigned block = GRAPH_FIRST_BLOCK; block < graph->block_count; block++)
        weight += graph_block_count(graph, block);
    return weight;
}

/* A block while the graph is solved. Once one arc is open, the exclusive or of the open arcs is that arc. */
struct balance {
    uint64_t surplus; /* what enters by known arcs less what leaves, modulo 2^64 */
    unsigned open_count, open_arcs;
};

static void toggle_open(struct balance *balances, const struct graph *graph, unsigned index, int change)
{
    const unsigned ends[] = {graph->arcs[index].from, graph->arcs[index].to};

    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        balances[ends[i]].open_count += change;
        balances[ends[i]].open_arcs ^= index;
    }
}

static void post_count(struct balance *balances, const struct arc *arc)
{
    balances[arc->from].surplus -= arc->count;
    balances[arc->to].surplus += arc->count;
}

bool graph_solve(struct graph *graph)
{
    g_autofree struct balance *balances = g_new0(struct balance, graph->block_count);

    for (unsigned i = 0; i < graph->arc_count; i++) {
        if (graph->arcs[i].counted)
            post_count(balances, &graph->arcs[i]);
        else
            toggle_open(balances, graph, i, +1);
    }
    for (unsigned start = GRAPH_FIRST_BLOCK; start < graph->block_count; start++) {
        for (unsigned leaf = start; leaf >= GRAPH_FIRST_BLOCK && balances[leaf].open_count == 1;) {
            unsigned index = balances[leaf].open_arcs;
            struct arc *arc = &graph->arcs[index];

            arc->count = (int64_t)(arc->from == leaf ? balances[leaf].surplus : -balances[leaf].surplus);
            post_count(balances, arc);
            toggle_open(balances, graph, index, -1);
            leaf = arc->from == leaf ? arc->to : arc->from;
        }
    }
    for (unsigned block = 0; block < graph->block_count; block++)
        if (balances[block].open_count > 0)
            return false;
    for (unsigned i = 0; i < graph->arc_count; i++)
        if (graph->arcs[i].count > GRAPH_MAX_COUNT || graph->arcs[i].count < -GRAPH_MAX_COUNT)
            return false;
    return true;
}

struct inbound graph_inbound(const struct graph *graph)
{
    struct inbound inbound = {g_new0(unsigned, graph->block_count + 1),
                              g_new(const struct arc *, graph->arc_count)};

    for (unsigned i = 0; i < graph->arc_count; i++)
        inbound.first[graph->arcs[i].to]++;
    for (unsigned block = 0; block < graph->block_count; block++)
        inbound.first[block + 1] += inbound.first[block];
    for (unsigned i = graph->arc_count; i-- > 0;)
        inbound.arcs[--inbound.first[graph->arcs[i].to]] = &graph->arcs[i];
    return inbound;
}

void inbound_clear(struct inbound *inbound)
{
    g_free(inbound->first);
    g_free(inbound->arcs);
}
