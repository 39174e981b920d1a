/* Arithmetic on counts. On a result beyond GRAPH_MAX_COUNT these return false and leave the count as it was.
 */
#ifndef CLI_PGO_PROFILE_COUNTS_H
#define CLI_PGO_PROFILE_COUNTS_H

#include "cli/pgo/profile/graph.h"

/* -1, 0 or 1, for comparison functions. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static inline bool count_in_range(int64_t count)
{
    return count >= -GRAPH_MAX_COUNT && count <= GRAPH_MAX_COUNT;
}

static inline bool count_add(int64_t *count, int64_t addend)
{
    int64_t sum;

    if (__builtin_add_overflow(*count, addend, &sum) || !count_in_range(sum))
        return false;
    *count = sum;
    return true;
}

static inline bool count_scale(int64_t *count, int64_t weight)
{
    int64_t product;

    if (__builtin_mul_overflow(*count, weight, &product) || !count_in_range(product))
        return false;
    *count = product;
    return true;
}

#endif
