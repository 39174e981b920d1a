#ifndef CLI_PGO_FIT_LOOPS_H
#define CLI_PGO_FIT_LOOPS_H

#include "cli/pgo/profile/graph.h"

/* For each arc, whether it leaves a loop that holds one of the marked blocks. Free it with g_free. */
bool *find_loop_exits(const struct graph *graph, const bool *marked);

#endif
