/* Adds a process's memory profile, if it has one. */
#ifndef CLI_READ_PROCESS_HEAP_H
#define CLI_READ_PROCESS_HEAP_H

#include "cli/read/process/code.h"

void add_heap(struct profile *profile, struct code *code, struct image *image, bool fold_inlined);

#endif
