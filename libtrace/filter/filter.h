/* Leaves calls out while they are recorded. Such a call never gets an edge, so it misses the fast path, and
 * the calls that are kept pay nothing for the filter. Signals need not be blocked unless a function says so.
 * A thread without filters has worker->filter NULL, and must not call the two that skip. */
#ifndef LIBTRACE_FILTER_FILTER_H
#define LIBTRACE_FILTER_FILTER_H

#include "libtrace/process/worker.h"

/* Sets worker->filter. False when there is no memory. Signals must be blocked. */
bool filter_start(struct worker *worker);

/* True if the hook is known to be left out, and has been dealt with. */
bool filter_skips_entry(struct worker *worker, const struct hook *hook);
bool filter_skips_exit(const struct worker *worker, const struct hook *hook);

/* Whether to record a call from the top frame, which must have been verified. Signals must be blocked. */
bool filter_wants(struct worker *worker, uint64_t function, bool is_zone);

/* The same for an entry hook. It deals with a call that is left out, and learns to skip the next. */
bool filter_admits(struct worker *worker, const struct hook *hook, uint16_t edge_flags);

/* A calibration passes this for a function that is left out. */
#define FILTERED_PROBE ((void *)filter_admits)

#endif
