/* Turns a recording's samples into counts by source line. */
#ifndef CLI_PGO_LLVM_RECORDING_H
#define CLI_PGO_LLVM_RECORDING_H

#include "cli/model/model.h"
#include "cli/pgo/profile/samples.h"

/* Covers the program and the libraries that Clang built, whose files must be the recorded ones. Head counts
 * and call targets come from hooks, if any ran. with_listings needs the source as it was built. */
struct samples *samples_from_recording(const struct profile *profile, bool with_listings, GError **error);

#endif
