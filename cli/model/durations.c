#include "cli/model/durations.h"

#include <glib.h>
#include <math.h>

enum { SIGNIFICANT_BITS = 8 };

/* Values from different clocks and compensations fall into common bins, so a sum stays small. */
static uint64_t bin_value(uint64_t ns)
{
    int spare_bits = (int)g_bit_storage(ns) - SIGNIFICANT_BITS;

    return spare_bits <= 0 ? ns : ((ns >> spare_bits << 1) + 1) << (spare_bits - 1);
}

static void append_bin(struct durations *to, struct duration_bin bin)
{
    bin.ns = bin_value(bin.ns);
    if (to->bin_count > 0 && to->bins[to->bin_count - 1].ns == bin.ns)
        to->bins[to->bin_count - 1].calls += bin.calls;
    else
        to->bins[to->bin_count++] = bin;
}

void durations_add(struct durations *sum, const struct durations *addend)
{
    if (addend->calls == 0)
        return;

    struct durations result = {
        .calls = sum->calls + addend->calls,
        .min_ns = sum->calls ? MIN(sum->min_ns, addend->min_ns) : addend->min_ns,
        .max_ns = MAX(sum->max_ns, addend->max_ns),
        .bins = g_new(struct duration_bin, sum->bin_count + addend->bin_count),
    };

    for (size_t old = 0, new = 0; old < sum->bin_count || new < addend->bin_count;) {
        if (new == addend->bin_count || (old < sum->bin_count && sum->bins[old].ns <= addend->bins[new].ns))
            append_bin(&result, sum->bins[old++]);
        else
            append_bin(&result, addend->bins[new ++]);
    }
    g_free(sum->bins);
    *sum = result;
}

uint64_t durations_percentile_ns(const struct durations *durations, double percent)
{
    double rank = ceil((double)durations->calls * percent / 100);
    uint64_t seen = 0;

    for (size_t i = 0; i < durations->bin_count && rank < (double)durations->calls; i++) {
        seen += durations->bins[i].calls;
        if ((double)seen >= rank)
            return CLAMP(durations->bins[i].ns, durations->min_ns, durations->max_ns);
    }
    return durations->max_ns;
}

void durations_clear(struct durations *durations)
{
    g_free(durations->bins);
    *durations = (struct durations){0};
}
