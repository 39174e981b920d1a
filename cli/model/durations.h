/* The distribution of the lengths of whole calls. */
#ifndef CLI_MODEL_DURATIONS_H
#define CLI_MODEL_DURATIONS_H

#include <stddef.h>
#include <stdint.h>

struct duration_bin {
    uint64_t ns; /* within 7% of each call in the bin, or one clock step */
    uint64_t calls;
};

/* All zeros is empty. */
struct durations {
    uint64_t calls; /* that ended and were timed; with none, there is no minimum, maximum or percentile */
    uint64_t min_ns, max_ns;
    struct duration_bin *bins; /* in rising order */
    size_t bin_count;
};

/* Adds addend, whose bins may hold any rising values. The order of additions does not matter. */
void durations_add(struct durations *sum, const struct durations *addend);

/* The length that percent of the calls did not exceed. There must be calls. */
uint64_t durations_percentile_ns(const struct durations *durations, double percent);

void durations_clear(struct durations *durations);

#endif
