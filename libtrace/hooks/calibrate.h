/* Measures what the hooks cost on this machine, by running them on a tree that is then thrown away. */
#ifndef LIBTRACE_HOOKS_CALIBRATE_H
#define LIBTRACE_HOOKS_CALIBRATE_H

#include "libtrace/process/process.h"

/* Fills in the costs in the process and its file. It takes about a millisecond; a forked child reuses its
 * parent's. It must be called in a slow section. */
void calibrate(struct process *process);

#endif
