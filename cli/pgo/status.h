/* How much of a saved profile fits the source that a training build was made from. */
#ifndef CLI_PGO_STATUS_H
#define CLI_PGO_STATUS_H

#include "cli/pgo/fit/fit.h"
#include "cli/pgo/profile/portable.h"

/* A saved function that ran. */
struct standing {
    const char *symbol;
    enum fit_grade grade;
    double weight, kept_weight;
};

/* struct standing, those that lost the most weight first. The weight is GCC's counts or, if Clang made the
 * build, samples. */
GArray *status_measure(const struct portable *profile, const char *directory, GError **error);

#endif
