/* Yuen's comparison of trimmed means. It does not assume equal variances, and the few very slow runs that a
 * busy machine gives do not move it. */
#ifndef CLI_DIFF_STATISTICS_H
#define CLI_DIFF_STATISTICS_H

#include <stddef.h>

/* Values without their lowest tenth and, roughly, their highest third. */
struct trimmed {
    size_t count;
    double mean;
    double variance_of_mean; /* 0 for a single value */
};

/* Sorts values, of which there must be one at least. */
struct trimmed trim(double *values, size_t count);

/* Half the width of the 95% confidence interval for the difference of the means. Each needs two values. */
double difference_margin(struct trimmed one, struct trimmed other);

#endif
