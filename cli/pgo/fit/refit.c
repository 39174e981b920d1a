#include "cli/pgo/fit/refit.h"

#include "cli/pgo/fit/flow.h"
#include "cli/pgo/fit/loops.h"
#include "cli/pgo/fit/pair.h"

#include <glib.h>
#include <math.h>

#define UNKNOWN (-1.0)
#define LIKE_FACTOR 4.0    /* counts within this factor of each other are alike */
#define LEAST_MATCHED 0.25 /* of the blocks that ran, by number or by weight, must have the same text */
#define LEAST_ALIKE 0.9    /* of the paired blocks' weight must come out alike */
#define MOST_GROWTH 8.0    /* of the whole function's weight */
#define LEAST_DOUBT 0x1p-24
#define LEAST_EXIT_ODDS 0x1p-36

struct refit {
    const struct graph *old;
    struct graph *today;
    struct partner *partners;
    double *old_counts; /* by today's block: how often its partner ran */
    double *evidence;   /* by arc: the old count that speaks for it */
    double *doubts;     /* by block: the share of its odds that is guessed */
    bool *exits;        /* by arc: it leaves a loop that ran */
};

/* The two things that are tuned until the old counts come out again. */
struct guess {
    double doubt;     /* scales each block's doubt */
    double exit_odds; /* of an arc that leaves a loop, against 1 for one that stays */
};

struct outcome {
    double kept_weight;
    double closeness; /* of the paired blocks' old and new counts, from 0 to 1 */
    bool trusted;
};

static bool enough_matches(const struct refit *refit)
{
    double weight = 0, blocks = 0, matched_weight = 0, matched_blocks = 0;

    for (unsigned block = GRAPH_FIRST_BLOCK; block < refit->old->block_count; block++) {
        double count = refit->old->blocks[block].text ? graph_block_count(refit->old, block) : 0;

        weight += count;
        blocks += count > 0;
    }
    for (unsigned block = GRAPH_FIRST_BLOCK; block < refit->today->block_count; block++) {
        if (refit->partners[block].likeness == LIKE_TEXT && refit->today->blocks[block].text) {
            matched_weight += refit->old_counts[block];
            matched_blocks += refit->old_counts[block] > 0;
        }
    }
    return matched_blocks > 0 &&
           (matched_weight >= LEAST_MATCHED * weight || matched_blocks >= LEAST_MATCHED * blocks);
}

/* The old arc between the partners of this one's ends. by_target indexes the old arcs of its block. */
static const struct arc *arc_between_partners(const struct refit *refit, const struct arc *arc,
                                              const struct arc *const *by_target)
{
    const struct partner *to = &refit->partners[arc->to];
    const struct arc *old = to->likeness != LIKE_NOTHING ? by_target[to->block] : NULL;

    return old && old->from == refit->partners[arc->from].block && old->fake == arc->fake ? old : NULL;
}

/* Returns whether the block still leads where it did: false if the two sides of its branch have changed
 * places. */
static bool recall_arcs(struct refit *refit, unsigned block, const struct arc **by_target)
{
    const struct block *now = &refit->today->blocks[block],
                       *before = &refit->old->blocks[refit->partners[block].block];
    const bool is_switch = block_ways(refit->today, block) > 2;
    bool in_place = true;

    FOR_EACH_ARC (old, refit->old, refit->partners[block].block)
        by_target[old->to] = old;
    for (unsigned i = 0; i < now->arc_count; i++) {
        const struct arc *arc = &refit->today->arcs[now->first_arc + i];
        const struct arc *placed =
            now->arc_count == before->arc_count ? &refit->old->arcs[before->first_arc + i] : NULL;
        const struct arc *old = arc_between_partners(refit, arc, by_target);

        if (placed && placed->fake != arc->fake)
            placed = NULL;
        in_place &= is_switch || !old || !placed || old == placed;
        old = old ?: placed;
        refit->evidence[now->first_arc + i] = old ? (double)MAX(old->count, 0) : UNKNOWN;
    }
    return in_place;
}

static double doubt_about(const struct refit *refit, unsigned block, bool in_place)
{
    const enum likeness likeness = refit->partners[block].likeness;
    bool leaves_loop = false, has_new_arc = false;

    FOR_EACH_ARC (arc, refit->today, block) {
        leaves_loop |= !arc->fake && refit->exits[arc - refit->today->arcs];
        has_new_arc |= !arc->fake && refit->evidence[arc - refit->today->arcs] == UNKNOWN;
    }
    if (likeness == LIKE_TEXT && in_place && !has_new_arc)
        return 0;
    if (leaves_loop || block_ways(refit->today, block) != 2)
        return 1.0 / 64;
    if (likeness == LIKE_PLACE || !in_place)
        return 1;
    return likeness == LIKE_NOTHING ? 1.0 / 4 : 1.0 / 8;
}

/* What speaks for a new arc is the count of the code behind it that no old arc explains. */
static void infer_new_arcs(struct refit *refit)
{
    const struct graph *graph = refit->today;
    g_autofree double *unexplained = g_memdup2(refit->old_counts, graph->block_count * sizeof *unexplained);

    for (unsigned i = 0; i < graph->arc_count; i++)
        if (refit->evidence[i] != UNKNOWN && refit->partners[graph->arcs[i].to].likeness != LIKE_NOTHING)
            unexplained[graph->arcs[i].to] -= refit->evidence[i];
    for (unsigned i = graph->arc_count; i-- > 0;) {
        const struct arc *arc = &graph->arcs[i];

        if (refit->evidence[i] != UNKNOWN)
            continue;
        refit->evidence[i] = arc->fake ? 0 : fmax(unexplained[arc->to], 0);
        if (refit->partners[arc->from].likeness == LIKE_NOTHING)
            unexplained[arc->from] += refit->evidence[i];
    }
}

static void gather_evidence(struct refit *refit)
{
    const struct graph *graph = refit->today;
    g_autofree const struct arc **by_target = g_new0(const struct arc *, refit->old->block_count);
    g_autofree bool *ran = g_new(bool, graph->block_count);

    for (unsigned block = 0; block < graph->block_count; block++)
        ran[block] = refit->old_counts[block] > 0;
    refit->exits = find_loop_exits(graph, ran);
    for (unsigned i = 0; i < graph->arc_count; i++)
        refit->evidence[i] = UNKNOWN;
    for (unsigned block = 0; block < graph->block_count; block++) {
        bool in_place =
            refit->partners[block].likeness == LIKE_NOTHING || recall_arcs(refit, block, by_target);

        refit->doubts[block] = doubt_about(refit, block, in_place);
    }
    infer_new_arcs(refit);
}

static double guessed_odds(const struct refit *refit, const struct arc *arc, struct guess guess)
{
    if (arc->fake)
        return refit->today->blocks[arc->from].arc_count == 1;
    return refit->exits[arc - refit->today->arcs] ? guess.exit_odds : 1;
}

static void set_probabilities(const struct refit *refit, unsigned block, struct guess guess,
                              double *probabilities)
{
    double evidence = 0, odds = 0;

    FOR_EACH_ARC (arc, refit->today, block) {
        evidence += refit->evidence[arc - refit->today->arcs];
        odds += guessed_odds(refit, arc, guess);
    }

    const double doubt = evidence > 0 ? refit->doubts[block] * guess.doubt : 1;

    FOR_EACH_ARC (arc, refit->today, block) {
        const size_t i = arc - refit->today->arcs;

        probabilities[i] = (evidence > 0 ? (1 - doubt) * refit->evidence[i] / evidence : 0) +
                           (odds > 0 ? doubt * guessed_odds(refit, arc, guess) / odds : 0);
    }
}

static struct outcome judge(const struct refit *refit)
{
    double paired = 0, alike = 0, kept = 0, shared = 0, either = 0;

    for (unsigned block = GRAPH_FIRST_BLOCK; block < refit->today->block_count; block++) {
        const double before = refit->old_counts[block], now = graph_block_count(refit->today, block);

        if (refit->partners[block].likeness == LIKE_NOTHING)
            continue;
        paired += before;
        shared += fmin(before, now);
        either += fmax(before, now);
        if (fmax(before, now) <= LIKE_FACTOR * fmin(before, now)) {
            alike += before;
            kept += refit->partners[block].likeness == LIKE_TEXT ? before : 0;
        }
    }
    return (struct outcome){kept, shared / either,
                            alike >= LEAST_ALIKE * paired &&
                                graph_weight(refit->today) <= MOST_GROWTH * graph_weight(refit->old)};
}

static struct outcome try_guess(struct refit *refit, struct guess guess)
{
    g_autofree double *probabilities = g_new(double, refit->today->arc_count);

    for (unsigned block = 0; block < refit->today->block_count; block++)
        set_probabilities(refit, block, guess, probabilities);
    if (!flow_distribute(refit->today, probabilities, graph_block_count(refit->old, GRAPH_ENTRY)))
        return (struct outcome){0};
    return judge(refit);
}

/* The odds of leaving a loop that best keep its number of turns. */
static double best_exit_odds(struct refit *refit, double doubt)
{
    double best = 1, best_closeness = 0;

    for (double odds = 1; odds >= LEAST_EXIT_ODDS && best_closeness < 0.999;
         odds /= 4) { // NOLINT(*FloatLoopCounter)
        double closeness = try_guess(refit, (struct guess){doubt, odds}).closeness;

        if (closeness > best_closeness) {
            best = odds;
            best_closeness = closeness;
        }
    }
    return best;
}

/* Doubts as much as the blocks that match allow: a guess inside a hot loop can drain it through a cold exit.
 */
static bool settle(struct refit *refit, double *kept_weight)
{
    for (double doubt = 1; doubt >= LEAST_DOUBT; doubt /= 16) { // NOLINT(*FloatLoopCounter)
        struct outcome outcome = try_guess(refit, (struct guess){doubt, best_exit_odds(refit, doubt)});

        if (outcome.trusted) {
            *kept_weight = outcome.kept_weight;
            return true;
        }
    }
    return false;
}

bool refit_graph(const struct graph *old, struct graph *today, double *kept_weight)
{
    g_autofree struct partner *partners = pair_blocks(old, today);
    g_autofree double *old_counts = g_new0(double, today->block_count),
                      *doubts = g_new(double, today->block_count);
    g_autofree double *evidence = g_new(double, today->arc_count);
    struct refit refit = {old, today, partners, old_counts, evidence, doubts, NULL};

    for (unsigned block = GRAPH_FIRST_BLOCK; block < today->block_count; block++)
        if (partners[block].likeness != LIKE_NOTHING)
            old_counts[block] = graph_block_count(old, partners[block].block);
    if (!enough_matches(&refit))
        return false;
    old_counts[GRAPH_EXIT] = graph_block_count(old, GRAPH_ENTRY);
    gather_evidence(&refit);

    bool settled = settle(&refit, kept_weight);

    g_free(refit.exits);
    return settled;
}
