/* Keeps single calls for `record --timeline`. The fast path knows nothing of it: an edge's quick_ticks stays
 * at or below the header's timeline_min_ticks, which sends the calls to be kept through count_duration. */
#ifndef LIBTRACE_TIMELINE_TIMELINE_H
#define LIBTRACE_TIMELINE_TIMELINE_H

#include "libtrace/tree/tree.h"

/* Fills the header's timeline fields. Its clock must have been started. */
void timeline_configure(struct process_record *header, const struct settings *settings);

/* Puts a finished call of the calling thread in its ring, over the oldest one if that is full.
 * Signals need not be blocked. */
void timeline_keep(struct tree *tree, const struct call_record *call);

#endif
