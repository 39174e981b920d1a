#include "cli/pgo/fit/loops.h"

#include <glib.h>

/* When a depth-first walk from the entry reached a block, and the latest such time below it; 0 if never. */
struct span {
    unsigned first, last;
};

struct search {
    const struct graph *graph;
    struct inbound inbound;
    struct span *spans;
    unsigned *loop_of; /* the header of the last loop that was found to hold each block */
    unsigned *body, body_count;
};

static struct span *walk_depth_first(const struct graph *graph)
{
    struct span *spans = g_new0(struct span, graph->block_count);
    g_autofree unsigned *path = g_new(unsigned, graph->block_count),
                        *tried = g_new0(unsigned, graph->block_count);
    unsigned depth = 0, time = 0;

    spans[path[depth++] = GRAPH_ENTRY].first = ++time;
    while (depth > 0) {
        const unsigned at = path[depth - 1];

        if (tried[at] == graph->blocks[at].arc_count) {
            spans[path[--depth]].last = time;
            continue;
        }

        const unsigned next = graph->arcs[graph->blocks[at].first_arc + tried[at]++].to;

        if (spans[next].first == 0)
            spans[path[depth++] = next].first = ++time;
    }
    return spans;
}

static bool is_below(const struct search *search, unsigned block, unsigned header)
{
    const struct span *spans = search->spans;

    return spans[header].first > 0 && spans[block].first >= spans[header].first &&
           spans[block].first <= spans[header].last;
}

static void add_predecessors(struct search *search, unsigned block, unsigned header)
{
    for (unsigned i = search->inbound.first[block]; i < search->inbound.first[block + 1]; i++) {
        unsigned from = search->inbound.arcs[i]->from;

        if (search->loop_of[from] != header && is_below(search, from, header)) {
            search->loop_of[from] = header;
            search->body[search->body_count++] = from;
        }
    }
}

/* The blocks below header that lead back to it; none unless it heads a loop. */
static void gather_body(struct search *search, unsigned header)
{
    search->body_count = 0;
    add_predecessors(search, header, header);
    for (unsigned i = 0; i < search->body_count; i++)
        add_predecessors(search, search->body[i], header);
}

bool *find_loop_exits(const struct graph *graph, const bool *marked)
{
    g_autofree struct span *spans = walk_depth_first(graph);
    g_autofree unsigned *loop_of = g_new0(unsigned, graph->block_count),
                        *body = g_new(unsigned, graph->block_count);
    struct search search = {graph, graph_inbound(graph), spans, loop_of, body, 0};
    bool *exits = g_new0(bool, graph->arc_count);

    for (unsigned header = GRAPH_FIRST_BLOCK; header < graph->block_count; header++) {
        bool is_marked = false;

        gather_body(&search, header);
        for (unsigned i = 0; i < search.body_count; i++)
            is_marked |= marked[body[i]];
        for (unsigned i = 0; is_marked && i < search.body_count; i++)
            FOR_EACH_ARC (arc, graph, body[i])
                exits[arc - graph->arcs] |= loop_of[arc->to] != header;
    }
    inbound_clear(&search.inbound);
    return exits;
}
