#include "cli/read/process/compensate.h"

#include <math.h>

/* Hooks cost a real program more or less than they cost the calibration's loop, by up to this share. In
 * adaptive mode the processor also fails to predict which calls are timed. */
static const double exact_doubt = 0.15, adaptive_doubt = 0.5;

/* With fewer probed hooks than this, their mean says little. */
enum { LEAST_PROBED_HOOKS = 128 };

/* A core that is shared or throttled is up to this much slower at everything. */
static const double most_slowdown = 0.5;

/* How much longer a call's hooks took in the program than in the calibration. Timing them one by one takes
 * several times what they cost, so a slower core counts in proportion, and only the rest, such as cache
 * misses, in full. */
static double delay_ticks(const struct edges *edges)
{
    const struct process_record *header = &edges->image->header;
    const struct thread_record *thread = &edges->thread;
    const struct hook_cost *cost = &header->costs[header->mode == MODE_EXACT ? HOOK_TIMED : HOOK_UNTIMED];

    if (cost->probed == 0 || thread->probed_hooks < LEAST_PROBED_HOOKS)
        return 0;

    double calibrated = (double)cost->probed / COST_SCALE;
    double excess = 2 * (double)thread->probed_ticks / (double)thread->probed_hooks - calibrated;
    double slowdown = MIN(excess / calibrated, most_slowdown);

    return slowdown * ((double)cost->inside + cost->outside) / COST_SCALE + (excess - slowdown * calibrated);
}

/* The processor overlaps hooks with the program's own work. Anything between none and all of the cost that
 * can hide does hide, and likewise of the delay. Half of each is assumed, but no more hidden work than there
 * is work to be seen, or an empty function would seem to take half of its hooks' time. The rest is doubt. */
static struct edge_cost cost_of(const struct edges *edges, enum hook_kind kind, double seen_work)
{
    const struct hook_cost *measured = &edges->image->header.costs[kind];
    double doubt = edges->image->header.mode == MODE_ADAPTIVE ? adaptive_doubt : exact_doubt;
    double inside = (double)measured->inside / COST_SCALE, outside = (double)measured->outside / COST_SCALE;
    double both = inside + outside, hidden = MIN((double)measured->hidden / COST_SCALE, both);
    double delay = delay_ticks(edges), assumed = MIN(hidden / 2, seen_work);
    double scale = both > 0 ? MAX(both + delay / 2 - assumed, 0) / both : 0;

    return (struct edge_cost){inside * scale, outside * scale,
                              hidden - assumed + fabs(delay) / 2 + both * doubt};
}

static void add_cost(struct edge_cost *sum, struct edge_cost each, double calls)
{
    sum->inside += each.inside * calls;
    sum->outside += each.outside * calls;
    sum->doubt += each.doubt * calls;
}

static double tallied_calls(const struct edge *edge, enum tally_kind kind)
{
    double calls = 0;

    for (guint i = 0; edge->tallies && i < edge->tallies->len; i++) {
        const struct tally_record *tally = &g_array_index(edge->tallies, struct tally_record, i);

        calls += tally->kind == kind ? (double)tally->values[0] : 0;
    }
    return calls;
}

static enum hook_kind kind_of(const struct edge *edge)
{
    return edge->record.flags & EDGE_LIBRARY ? HOOK_LIBRARY
           : edge->record.flags & EDGE_ZONE  ? HOOK_ZONE
                                             : HOOK_TIMED;
}

static struct edge_cost extra_cost(struct edge_cost cost, struct edge_cost plain)
{
    return (struct edge_cost){MAX(cost.inside - plain.inside, 0), MAX(cost.outside - plain.outside, 0),
                              MAX(cost.doubt - plain.doubt, 0)};
}

static struct edge_cost all_outside(struct edge_cost cost)
{
    return (struct edge_cost){0, cost.inside + cost.outside, cost.doubt};
}

/* What is left of a context's self time if no hook hid. */
struct work {
    double ticks, calls_in, calls_out;
};

static struct work *find_work(const struct edges *edges)
{
    struct work *work = g_new0(struct work, edges->list->len);

    FOR_EACH_EDGE_UPWARDS (edge, edges) {
        struct work *callee = &work[edge->context->index], *caller = &work[edge->parent->index];
        struct edge_cost each = cost_of(edges, kind_of(edge), 0);

        callee->ticks += edge->self_ticks - each.inside * edge->timed_calls;
        callee->calls_in += edge->timed_calls;
        caller->ticks -= each.outside * edge->timed_calls;
        caller->calls_out += edge->timed_calls;
    }
    return work;
}

/* The callee's and the caller's work for each call. Only exact mode measures self times. */
static double work_around(const struct edges *edges, const struct work *work, const struct edge *edge)
{
    const struct work *callee = &work[edge->context->index], *caller = &work[edge->parent->index];

    if (edges->image->header.mode != MODE_EXACT || edge->timed_calls <= 0)
        return INFINITY;
    return MAX(callee->ticks / callee->calls_in + caller->ticks / caller->calls_out, 0);
}

void price_hooks(struct edges *edges)
{
    g_autofree struct work *work = find_work(edges);
    struct edge_cost costs[HOOK_KINDS];

    for (enum hook_kind kind = 0; kind < HOOK_KINDS; kind++)
        costs[kind] = cost_of(edges, kind, INFINITY);

    struct edge_cost sizing = extra_cost(costs[HOOK_SIZED], costs[HOOK_TIMED]);
    struct edge_cost untimed = all_outside(costs[HOOK_UNTIMED]);
    struct edge_cost trampoline = all_outside(extra_cost(costs[HOOK_LIBRARY], costs[HOOK_TIMED]));

    FOR_EACH_EDGE_UPWARDS (edge, edges) {
        add_cost(&edge->cost, cost_of(edges, kind_of(edge), work_around(edges, work, edge)),
                 edge->timed_calls);
        add_cost(&edge->cost, untimed, (double)edge->record.calls - edge->timed_calls);
        if (kind_of(edge) == HOOK_LIBRARY)
            add_cost(&edge->cost, trampoline, (double)edge->record.calls - edge->timed_calls);
        add_cost(&edge->cost, sizing, MIN(tallied_calls(edge, TALLY_SIZES), (double)edge->record.calls));
    }
    FOR_EACH (struct edge, edge, edges->list)
        add_cost(&edge->skipped_cost, all_outside(costs[HOOK_SKIPPED]), tallied_calls(edge, TALLY_SKIPPED));
}

static double share_of(const struct edge *edge)
{
    return MAX(edge->self_ticks - edge->cost.inside, edge->waited_ticks);
}

static void extend_reach(struct edge *context, const struct edge *reach)
{
    if (reach && reach->index < (context->times.reach ? context->times.reach : context)->index)
        context->times.reach = reach;
}

/* How many hooks ran inside one call is not known, so their cost is taken to follow its length. A call that
 * recurses also spends time in the contexts above its own, which have another share of hooks. */
static void find_call_share(struct context_times *times)
{
    if (times->reach && times->reach->times.reach)
        times->reach = times->reach->times.reach;

    const struct context_times *outer = times->reach ? &times->reach->times : times;
    double elsewhere = outer->total > times->total ? MAX(times->entered - times->total, 0) : 0;
    double net = times->net_total, without_own_hooks = times->total + elsewhere - times->entry_inside;

    if (elsewhere > 0)
        net += elsewhere * (outer->net_total - times->net_total) / (outer->total - times->total);
    times->call_share = without_own_hooks > net ? net / without_own_hooks : 1;
}

static double ticks_in_callees(const struct edge *edge)
{
    return MAX(edge->whole_ticks - edge->self_ticks, 0);
}

/* The hooks within a call are its callees', so each call site bears them by its time in callees. That time is
 * known where the sites' parts add up: not under recursion, coroutines, filters or estimates. */
static double site_call_share(const struct edge *edge)
{
    const struct context_times *times = &edge->context->times;
    double without_own_hooks = edge->whole_ticks - edge->cost.inside;
    double hooks = (1 - times->call_share) * (times->total - times->entry_inside);

    if (times->reach || times->skips || times->in_callees <= 0 || without_own_hooks <= 0 ||
        fabs(times->self + times->in_callees - times->total) > 1)
        return times->call_share;
    return MAX(1 - hooks * ticks_in_callees(edge) / times->in_callees / without_own_hooks, 0);
}

void compensate(struct edges *edges)
{
    FOR_EACH (struct edge, edge, edges->list) {
        struct context_times *times = &edge->context->times;

        edge->waited_ticks =
            MIN((double)edge->record.off_cpu_ns / image_tick_ns(edges->image), edge->self_ticks);
        times->waited += edge->waited_ticks;
        times->self += edge->self_ticks;
        times->shares += share_of(edge);
        times->entered += edge->whole_ticks;
        times->in_callees += ticks_in_callees(edge);
        times->inside += edge->cost.inside;
        times->outside += edge->skipped_cost.outside;
        times->skips |= edge->skipped_cost.outside > 0;
        times->entry_inside += edge->record.flags & EDGE_RECURSIVE ? 0 : edge->cost.inside;
        if (edge->parent) {
            edge->parent->times.outside += edge->cost.outside;
            edge->parent->times.callee_doubt += edge->cost.doubt + edge->sampling_error_ticks;
            extend_reach(edge->parent, edge->context);
        }
    }
    for (guint index = edges->list->len; index-- > 0;) {
        struct edge *edge = edges->list->pdata[index];
        struct context_times *times = &edge->times;

        times->net_self = MAX(times->self - times->inside - times->outside, times->waited);
        times->total += times->self;
        times->net_total += times->net_self;
        if (edge->parent) {
            edge->parent->times.total += times->total;
            edge->parent->times.net_total += times->net_total;
            extend_reach(edge->parent, times->reach);
        }
    }
    FOR_EACH (struct edge, edge, edges->list) {
        find_call_share(&edge->times);
        edge->call_share = site_call_share(edge);
    }
}

double net_self_ticks(const struct edge *edge)
{
    const struct context_times *times = &edge->context->times;

    return times->net_self > 0 ? times->net_self * share_of(edge) / times->shares : 0;
}

double net_call_ticks(const struct edge *edge, double ticks, double calls)
{
    double inside = edge->timed_calls > 0 ? edge->cost.inside / edge->timed_calls : 0;

    return MAX(ticks - calls * inside, 0) * edge->call_share;
}

double stack_ticks(const struct edge *edge, bool raw)
{
    return raw ? edge->whole_ticks : net_call_ticks(edge, edge->whole_ticks, edge->timed_calls);
}
