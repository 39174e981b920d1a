#include "cli/pgo/fit/flow.h"

#include "cli/model/model.h"

#include <math.h>

/* Compilers' graphs need a few links for each arc. */
enum { LINKS_PER_ARC = 64 };

/* Less flow than this around a cycle is rounded down to none; more is rounded up, so that it is not lost. */
#define LEAST_FLOW (1.0 / 64)

/* The expected visits to each block solve a linear system. Blocks are eliminated one by one, each link into
 * one being joined to each link out of it. That takes no subtraction, so a loop of 10^12 turns loses no
 * precision. */
struct link {
    unsigned from, to;
    double probability;
};

struct node {
    GHashTable *in, *out; /* struct link, by the other end; a link to itself is implied */
    double leaving;       /* the probability of going elsewhere, when it was eliminated */
    bool eliminated;
};

struct chain {
    struct node *nodes;
    GPtrArray *links;
    unsigned *order, eliminated_count;
    int64_t budget;
};

static void add_link(struct chain *chain, unsigned from, unsigned to, double probability)
{
    struct link *link = g_hash_table_lookup(chain->nodes[from].out, GUINT_TO_POINTER(to));

    chain->budget--;
    if (from == to || probability == 0)
        return;
    if (!link) {
        link = g_memdup2(&(struct link){from, to, 0}, sizeof *link);
        g_ptr_array_add(chain->links, link);
        g_hash_table_insert(chain->nodes[from].out, GUINT_TO_POINTER(to), link);
        g_hash_table_insert(chain->nodes[to].in, GUINT_TO_POINTER(from), link);
    }
    link->probability += probability;
}

static void eliminate(struct chain *chain, unsigned block)
{
    struct node *node = &chain->nodes[block];
    g_autoptr(GList) ins = g_hash_table_get_values(node->in), outs = g_hash_table_get_values(node->out);

    for (const GList *item = outs; item; item = item->next) {
        const struct link *out = item->data;

        node->leaving += out->probability;
        g_hash_table_remove(chain->nodes[out->to].in, GUINT_TO_POINTER(block));
    }
    for (const GList *item = ins; item; item = item->next) {
        const struct link *in = item->data;

        g_hash_table_remove(chain->nodes[in->from].out, GUINT_TO_POINTER(block));
        for (const GList *other = outs; other; other = other->next) {
            const struct link *out = other->data;

            add_link(chain, in->from, out->to, in->probability * out->probability / node->leaving);
        }
    }
    node->eliminated = true;
    chain->order[chain->eliminated_count++] = block;
}

/* Blocks with few links go first, which keeps the links few. */
static bool eliminate_all(struct chain *chain, unsigned block_count)
{
    for (uint64_t most_links = 2; chain->eliminated_count + GRAPH_FIRST_BLOCK < block_count;
         most_links *= 2) {
        for (unsigned block = GRAPH_FIRST_BLOCK; block < block_count; block++) {
            const struct node *node = &chain->nodes[block];

            if (!node->eliminated &&
                (uint64_t)g_hash_table_size(node->in) * g_hash_table_size(node->out) <= most_links)
                eliminate(chain, block);
            if (chain->budget < 0)
                return false;
        }
    }
    return true;
}

static bool substitute(const struct chain *chain, double *visits)
{
    for (unsigned i = chain->eliminated_count; i-- > 0;) {
        const struct node *node = &chain->nodes[chain->order[i]];
        g_autoptr(GList) ins = g_hash_table_get_values(node->in);
        double arrivals = 0;

        for (const GList *item = ins; item; item = item->next) {
            const struct link *in = item->data;

            arrivals += visits[in->from] * in->probability;
        }
        if (arrivals > node->leaving * (double)GRAPH_MAX_COUNT / 2)
            return false;
        visits[chain->order[i]] = arrivals > 0 ? arrivals / node->leaving : 0;
    }
    return true;
}

static bool count_visits(const struct graph *graph, const double *probabilities, double *visits)
{
    g_autofree struct node *nodes = g_new0(struct node, graph->block_count);
    g_autofree unsigned *order = g_new(unsigned, graph->block_count);
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    struct chain chain = {nodes, links, order, 0, (int64_t)graph->arc_count * LINKS_PER_ARC};

    for (unsigned i = 0; i < graph->block_count; i++)
        nodes[i] = (struct node){.in = g_hash_table_new(NULL, NULL), .out = g_hash_table_new(NULL, NULL)};
    for (unsigned i = 0; i < graph->arc_count; i++)
        add_link(&chain, graph->arcs[i].from, graph->arcs[i].to, probabilities[i]);

    bool solved = eliminate_all(&chain, graph->block_count) && substitute(&chain, visits);

    for (unsigned i = 0; i < graph->block_count; i++) {
        g_hash_table_unref(nodes[i].in);
        g_hash_table_unref(nodes[i].out);
    }
    return solved;
}

/* A flow is a sum of cycles, if the exit leads back to the entry. Rounding each cycle keeps the blocks
 * balanced. */
struct rounding {
    struct graph *graph;
    double *left;    /* by arc: the flow that is in no cycle yet */
    unsigned *spent; /* by block: how many of its first arcs have none left */
    unsigned *step;  /* by block: 1 + how many arcs of the path lead to it; 0 if it is not on the path */
    unsigned *path, length;
};

static unsigned destination(const struct rounding *rounding, unsigned arc)
{
    return rounding->graph->arcs[arc].to == GRAPH_EXIT ? GRAPH_ENTRY : rounding->graph->arcs[arc].to;
}

static bool find_arc_with_flow(struct rounding *rounding, unsigned from, unsigned *arc)
{
    const struct block *block = &rounding->graph->blocks[from];

    for (unsigned *spent = &rounding->spent[from]; *spent < block->arc_count; ++*spent)
        if (rounding->left[ *arc = block->first_arc + *spent] > 0)
            return true;
    return false;
}

/* Takes out the cycle that is the path from its arc start on. */
static void take_cycle(struct rounding *rounding, unsigned start)
{
    double flow = INFINITY;

    for (unsigned i = start; i < rounding->length; i++)
        flow = fmin(flow, rounding->left[rounding->path[i]]);
    for (unsigned i = start; i < rounding->length; i++) {
        rounding->left[rounding->path[i]] -= flow;
        rounding->graph->arcs[rounding->path[i]].count += (int64_t)ceil(flow - LEAST_FLOW);
        if (i + 1 < rounding->length)
            rounding->step[destination(rounding, rounding->path[i])] = 0;
    }
    rounding->length = start;
}

static void take_cycles_from(struct rounding *rounding, unsigned origin)
{
    rounding->step[origin] = 1;
    for (unsigned at = origin, arc;;) {
        if (find_arc_with_flow(rounding, at, &arc)) {
            rounding->path[rounding->length++] = arc;
            at = destination(rounding, arc);
            if (rounding->step[at])
                take_cycle(rounding, rounding->step[at] - 1);
            else
                rounding->step[at] = rounding->length + 1;
            continue;
        }
        rounding->step[at] = 0;
        if (rounding->length == 0)
            return;
        arc = rounding->path[--rounding->length];
        rounding->left[arc] = 0; /* a rounding error that leads nowhere */
        at = rounding->graph->arcs[arc].from;
    }
}

bool flow_distribute(struct graph *graph, const double *probabilities, double entries)
{
    g_autofree double *visits = g_new0(double, graph->block_count), *left = g_new(double, graph->arc_count);
    g_autofree unsigned *spent = g_new0(unsigned, graph->block_count),
                        *step = g_new0(unsigned, graph->block_count);
    g_autofree unsigned *path = g_new(unsigned, graph->block_count);
    struct rounding rounding = {graph, left, spent, step, path, 0};

    visits[GRAPH_ENTRY] = entries;
    if (!count_visits(graph, probabilities, visits))
        return false;
    for (unsigned i = 0; i < graph->arc_count; i++) {
        left[i] = visits[graph->arcs[i].from] * probabilities[i];
        graph->arcs[i].count = 0;
    }
    for (unsigned block = 0; block < graph->block_count; block++)
        take_cycles_from(&rounding, block);
    return true;
}
