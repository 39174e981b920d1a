#include "cli/read/process/compensate.h"

/* Hooks cost a real program more or less than they cost the calibration's loop, by up to this share. */
static const double calibration_doubt = 0.15;

/* Between none and all of the cost that can hide behind a function's own work does, so half is assumed. */
static struct edge_cost cost_of(const struct hook_cost *measured)
{
    double inside = (double)measured->inside / COST_SCALE, outside = (double)measured->outside / COST_SCALE;
    double both = inside + outside, half_hidden = MIN((double)measured->hidden / COST_SCALE, both) / 2;
    double shown = both > 0 ? 1 - half_hidden / both : 0;

    return (struct edge_cost){inside * shown, outside * shown, half_hidden + both * calibration_doubt};
}

static void add_cost(struct edge_cost *sum, struct edge_cost each, double calls)
{
    sum->inside += each.inside * calls;
    sum->outside += each.outside * calls;
    sum->doubt += each.doubt * calls;
}

static double sized_calls(const struct edge *edge)
{
    double calls = 0;

    for (guint i = 0; edge->tallies && i < edge->tallies->len; i++) {
        const struct tally_record *tally = &g_array_index(edge->tallies, struct tally_record, i);

        calls += tally->kind == TALLY_SIZES ? (double)tally->values[0] : 0;
    }
    return MIN(calls, (double)edge->record.calls);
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

void price_hooks(struct edges *edges)
{
    struct edge_cost costs[HOOK_KINDS];

    for (int kind = 0; kind < HOOK_KINDS; kind++)
        costs[kind] = cost_of(&edges->image->header.costs[kind]);

    struct edge_cost sizing = extra_cost(costs[HOOK_SIZED], costs[HOOK_TIMED]);
    struct edge_cost untimed = all_outside(costs[HOOK_UNTIMED]);
    struct edge_cost trampoline = all_outside(extra_cost(costs[HOOK_LIBRARY], costs[HOOK_TIMED]));

    FOR_EACH_EDGE_UPWARDS (edge, edges) {
        add_cost(&edge->cost, costs[kind_of(edge)], edge->timed_calls);
        add_cost(&edge->cost, untimed, (double)edge->record.calls - edge->timed_calls);
        if (kind_of(edge) == HOOK_LIBRARY)
            add_cost(&edge->cost, trampoline, (double)edge->record.calls - edge->timed_calls);
        add_cost(&edge->cost, sizing, sized_calls(edge));
    }
}

static double share_of(const struct edge *edge)
{
    return MAX(edge->self_ticks - edge->cost.inside, 0);
}

void compensate(struct edges *edges)
{
    FOR_EACH (struct edge, edge, edges->list) {
        struct context_times *times = &edge->context->times;

        times->self += edge->self_ticks;
        times->shares += share_of(edge);
        times->entered += edge->whole_ticks;
        times->inside += edge->cost.inside;
        if (edge->parent) {
            edge->parent->times.outside += edge->cost.outside;
            edge->parent->times.callee_doubt += edge->cost.doubt;
        }
    }
    for (guint index = edges->list->len; index-- > 0;) {
        struct edge *edge = edges->list->pdata[index];
        struct context_times *times = &edge->times;

        times->net_self = MAX(times->self - times->inside - times->outside, 0);
        times->total += times->self;
        times->net_total += times->net_self;
        if (edge->parent) {
            edge->parent->times.total += times->total;
            edge->parent->times.net_total += times->net_total;
        }
    }
}

double net_self_ticks(const struct edge *edge)
{
    const struct context_times *times = &edge->context->times;

    return times->net_self > 0 ? times->net_self * share_of(edge) / times->shares : 0;
}

/* How many hooks ran inside one call is not known, so their cost is taken to follow its length. */
static double net_share(const struct context_times *times)
{
    double without_own_hooks = times->total - times->inside;

    return without_own_hooks > times->net_total ? times->net_total / without_own_hooks : 1;
}

double net_call_ticks(const struct edge *edge, double ticks, double calls)
{
    double inside = edge->timed_calls > 0 ? edge->cost.inside / edge->timed_calls : 0;

    return MAX(ticks - calls * inside, 0) * net_share(&edge->context->times);
}

double stack_ticks(const struct edge *edge, bool raw)
{
    return raw ? edge->whole_ticks : net_call_ticks(edge, edge->whole_ticks, edge->timed_calls);
}
