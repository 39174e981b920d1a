#include "cli/read/gmon/graph.h"

#include "cli/model/build.h"

/* Paths multiply at each level. Past about this many in all, only a function's larger contexts get callees.
 */
enum { MOST_CONTEXTS = 200000 };

struct node {
    struct function *function;
    GPtrArray *arcs;  /* struct arc: its calls */
    GPtrArray *parts; /* struct part: its contexts */
    uint64_t samples, self_ns;
    bool is_called, is_visited;
    guint next_arc;
};

struct arc {
    struct node *callee;
    uint64_t calls;
};

/* The calls that one arc brings to one context. */
struct part {
    struct context *context;
    struct call_site *site; /* NULL for a root */
    struct part *caller;
    uint64_t weight, total_ns;
};

struct call_graph {
    struct profile *profile;
    GPtrArray *nodes, *parts; /* a part comes after its caller */
    GHashTable *by_function, *by_context;
    GArray *samples;
    guint arc_count;
};

static void free_node(gpointer element)
{
    struct node *node = element;

    g_ptr_array_unref(node->arcs);
    g_ptr_array_unref(node->parts);
    g_free(node);
}

struct call_graph *call_graph_new(struct profile *profile)
{
    struct call_graph graph = {.profile = profile,
                               .nodes = g_ptr_array_new_with_free_func(free_node),
                               .parts = g_ptr_array_new_with_free_func(g_free),
                               .by_function = g_hash_table_new(NULL, NULL),
                               .by_context = g_hash_table_new(NULL, NULL),
                               .samples = g_array_new(FALSE, FALSE, sizeof(struct sample))};

    return g_memdup2(&graph, sizeof graph);
}

void call_graph_free(struct call_graph *graph)
{
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->parts);
    g_hash_table_unref(graph->by_function);
    g_hash_table_unref(graph->by_context);
    g_array_unref(graph->samples);
    g_free(graph);
}

static struct node *node_of(struct call_graph *graph, struct function *function)
{
    struct node *node = g_hash_table_lookup(graph->by_function, function);

    if (!node) {
        node = g_new(struct node, 1);
        *node = (struct node){
            .function = function, .arcs = g_ptr_array_new_with_free_func(g_free), .parts = g_ptr_array_new()};
        g_ptr_array_add(graph->nodes, node);
        g_hash_table_insert(graph->by_function, function, node);
    }
    return node;
}

void call_graph_add_calls(struct call_graph *graph, struct function *caller, struct function *callee,
                          uint64_t calls)
{
    struct node *from = node_of(graph, caller), *to = node_of(graph, callee);

    if (calls == 0)
        return;
    to->is_called |= from != to;
    g_ptr_array_add(from->arcs, g_memdup2(&(struct arc){to, calls}, sizeof(struct arc)));
    graph->arc_count++;
}

void call_graph_add_sample(struct call_graph *graph, const struct sample *sample)
{
    struct node *node = node_of(graph, place_outermost(sample->place)->function);

    node->samples += sample->count;
    node->self_ns += sample->cpu_ns;
    g_array_append_vals(graph->samples, sample, 1);
}

static struct part *add_part(struct call_graph *graph, struct node *node, struct part part)
{
    struct part *known = g_hash_table_lookup(graph->by_context, part.context);

    if (!known) {
        known = g_memdup2(&part, sizeof part);
        g_ptr_array_add(graph->parts, known);
        g_ptr_array_add(node->parts, known);
        g_hash_table_insert(graph->by_context, part.context, known);
    }
    return known;
}

/* Appends each node that root leads to after those that it calls, but for the calls that close a cycle. */
static void visit(struct call_graph *graph, struct node *root, GPtrArray *order)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();

    add_part(graph, root,
             (struct part){.context = profile_context(graph->profile, NULL, root->function), .weight = 1});
    root->is_visited = true;
    for (g_ptr_array_add(path, root); path->len > 0;) {
        struct node *node = path->pdata[path->len - 1];
        struct arc *arc = node->next_arc < node->arcs->len ? node->arcs->pdata[node->next_arc++] : NULL;

        if (!arc) {
            g_ptr_array_add(order, g_ptr_array_steal_index(path, path->len - 1));
        } else if (!arc->callee->is_visited) {
            arc->callee->is_visited = true;
            g_ptr_array_add(path, arc->callee);
        }
    }
}

/* Hands out an amount in proportion to weights, in whole numbers that add up to it. */
struct division {
    uint64_t amount, weight;
};

static struct division divide(uint64_t amount, const GPtrArray *parts, guint count)
{
    struct division division = {amount, 0};

    for (guint i = 0; i < count; i++)
        division.weight += ((struct part *)parts->pdata[i])->weight;
    return division;
}

static uint64_t next_share(struct division *left, uint64_t weight)
{
    uint64_t share =
        (uint64_t)(((unsigned __int128)left->amount * weight + left->weight / 2) / MAX(left->weight, 1));

    left->amount -= share;
    left->weight -= weight;
    return share;
}

static void add_calls(struct call_graph *graph, struct part *caller, struct node *callee, uint64_t calls)
{
    struct context *context = profile_context(graph->profile, caller->context, callee->function);
    struct call_site *site = profile_call_site(
        graph->profile, &(struct call_site){.caller = caller->context,
                                            .callee = context,
                                            .recursive = context->parent != caller->context});

    site->calls += calls;
    context->figures.calls += calls;
    if (site->recursive)
        context->figures.recursive_calls += calls;
    else
        add_part(graph, callee, (struct part){.context = context, .site = site, .caller = caller})->weight +=
            calls;
}

static gint heavier_first(gconstpointer one, gconstpointer other)
{
    uint64_t left = (*(struct part *const *)one)->weight, right = (*(struct part *const *)other)->weight;

    return (left < right) - (left > right);
}

static void hand_out_calls(struct call_graph *graph, struct node *node, struct thread *thread)
{
    guint count = MIN(node->parts->len, MOST_CONTEXTS / MAX(graph->arc_count, 1) + 1);

    g_ptr_array_sort(node->parts, heavier_first);
    FOR_EACH (struct arc, arc, node->arcs) {
        struct division left = divide(arc->calls, node->parts, count);

        thread->calls += arc->calls;
        for (guint i = 0; i < count; i++) {
            struct part *part = node->parts->pdata[i];
            uint64_t calls = next_share(&left, part->weight);

            if (calls)
                add_calls(graph, part, arc->callee, calls);
        }
    }
}

static void hand_out_time(const struct node *node)
{
    struct division time = divide(node->self_ns, node->parts, node->parts->len);
    struct division samples = divide(node->samples, node->parts, node->parts->len);

    FOR_EACH (struct part, part, node->parts) {
        part->total_ns = next_share(&time, part->weight);
        figures_add_self(&part->context->figures,
                         &(struct figures){.self_ns = part->total_ns,
                                           .samples = next_share(&samples, part->weight),
                                           .self_variance = (double)part->total_ns * (double)node->self_ns /
                                                            (double)MAX(node->samples, 1),
                                           .estimated = true});
    }
}

static void total_call_sites(const struct call_graph *graph)
{
    for (guint i = graph->parts->len; i-- > 0;) {
        const struct part *part = graph->parts->pdata[i];

        if (part->caller) {
            part->site->total_ns += part->total_ns;
            part->caller->total_ns += part->total_ns;
        }
    }
}

static void place_samples(struct call_graph *graph)
{
    for (guint i = 0; i < graph->samples->len; i++) {
        struct sample *sample = &g_array_index(graph->samples, struct sample, i);
        const struct node *node = node_of(graph, place_outermost(sample->place)->function);

        sample->context = ((struct part *)node->parts->pdata[0])->context;
        sample_add(profile_sample(graph->profile, sample), sample);
    }
}

void call_graph_unfold(struct call_graph *graph, struct thread *thread)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    uint64_t most_ns = 0;

    FOR_EACH (struct node, node, graph->nodes)
        if (!node->is_called)
            visit(graph, node, order);
    FOR_EACH (struct node, node, graph->nodes)
        if (!node->is_visited)
            visit(graph, node, order);
    for (guint i = order->len; i-- > 0;)
        hand_out_calls(graph, order->pdata[i], thread);
    FOR_EACH (struct node, node, graph->nodes) {
        hand_out_time(node);
        thread->total_ns += node->self_ns;
        if (node->self_ns > most_ns) {
            most_ns = node->self_ns;
            thread->hottest = node->function;
        }
    }
    total_call_sites(graph);
    place_samples(graph);
}
