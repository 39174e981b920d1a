/* From the probability of each arc to counts that GCC accepts: whole, not negative, and as many out of each
 * block as into it. */
#ifndef CLI_PGO_FIT_FLOW_H
#define CLI_PGO_FIT_FLOW_H

#include "cli/pgo/profile/graph.h"

/* Sets the count of each arc, for a function that is entered this often. False if some flow could never
 * leave, or the graph is too tangled to solve quickly. */
bool flow_distribute(struct graph *graph, const double *probabilities, double entries);

#endif
