/* Fits a saved profile to one translation unit as it is today. */
#ifndef CLI_PGO_FIT_FIT_H
#define CLI_PGO_FIT_FIT_H

#include "cli/pgo/profile/index.h"

enum fit_grade {
    FIT_GONE,    /* no function has its name */
    FIT_DROPPED, /* it changed too much */
    FIT_PARTLY,  /* the blocks that still match keep their counts */
    FIT_UNCHANGED,
};

struct fit {
    const struct routine *saved;
    enum fit_grade grade;
    double kept_weight;
};

/* Gives the functions of today's unit, which came from GCC's notes, the counts that still apply, and clears
 * the graph of those to which none do. Returns a struct fit for each one that the profile knows. */
GArray *fit_unit(const struct unit_index *index, struct pgo_unit *today);

#endif
