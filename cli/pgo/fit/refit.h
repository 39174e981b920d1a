/* Carries counts over to a function that has changed.
 *
 * What carries over is the odds of each branch whose text is the same. A branch whose condition changed gets
 * even odds, so that neither side is taken for cold, and counts follow from the odds. */
#ifndef CLI_PGO_FIT_REFIT_H
#define CLI_PGO_FIT_REFIT_H

#include "cli/pgo/profile/graph.h"

/* Sets the counts of today's graph and *kept_weight, the part of the old graph's weight that is in blocks
 * with the same text and a like count. False if too little matches for the counts to be trusted. */
bool refit_graph(const struct graph *old, struct graph *today, double *kept_weight);

#endif
