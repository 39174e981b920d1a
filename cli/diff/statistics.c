#include "cli/diff/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int rising(const void *one, const void *other)
{
    double left = *(const double *)one, right = *(const double *)other;

    return (left > right) - (left < right);
}

struct trimmed trim(double *values, size_t count)
{
    /* Disturbances mostly slow a run down. */
    size_t first = count / 10, last = count - 1 - (count - 1) / 3;
    struct trimmed result = {.count = last - first + 1};
    double excess = 0, squares = 0;

    qsort(values, count, sizeof *values, rising);
    /* Sums are taken from the least value, so that equal values give their own mean and no variance. */
    for (size_t i = first; i <= last; i++)
        excess += values[i] - values[first];
    result.mean = values[first] + excess / (double)result.count;

    double clamped_mean =
        values[first] +
        (excess + (double)(count - 1 - last) * (values[last] - values[first])) / (double)count;

    for (size_t i = 0; i < count; i++)
        squares += pow(values[CLAMP(i, first, last)] - clamped_mean, 2);
    if (result.count > 1)
        result.variance_of_mean = squares / (double)(result.count * (result.count - 1));
    return result;
}

/* The 97.5th percentile of Student's t, never too low by more than its last digit. */
static double t_quantile(double degrees_of_freedom)
{
    static const double table[] = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23};
    size_t whole = (size_t)fmax(1, degrees_of_freedom + 1e-9);

    return whole <= G_N_ELEMENTS(table) ? table[whole - 1] : 1.96 + 2.7 / degrees_of_freedom;
}

double difference_margin(struct trimmed one, struct trimmed other)
{
    double variance = one.variance_of_mean + other.variance_of_mean;

    if (variance == 0)
        return 0;

    double spread = pow(one.variance_of_mean, 2) / (double)(one.count - 1) +
                    pow(other.variance_of_mean, 2) / (double)(other.count - 1);

    return t_quantile(variance * variance / spread) * sqrt(variance);
}
