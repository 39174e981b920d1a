/* LLVM's text format for sample profiles, as clang -fprofile-sample-use and llvm-profdata read it. */
#ifndef CLI_PGO_LLVM_TEXT_H
#define CLI_PGO_LLVM_TEXT_H

#include "cli/pgo/profile/samples.h"

#include <stdio.h>

/* LLVM knows a function by its name alone, so the counts of those that share one are added up. A name that
 * the format cannot hold is left out with its counts. */
void llvm_write_samples(const struct samples *samples, FILE *stream);

#endif
