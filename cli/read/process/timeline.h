/* Reads a thread's ring of single calls. */
#ifndef CLI_READ_PROCESS_TIMELINE_H
#define CLI_READ_PROCESS_TIMELINE_H

#include "cli/read/process/edges.h"

/* Adds the calls to the profile's timeline, so that any two of them are either apart or one inside the other.
 * The edges must have their contexts. Their thread's record was at pointer. */
void add_timeline(struct profile *profile, const struct edges *edges, const struct thread_record *pointer,
                  struct thread *thread);

#endif
