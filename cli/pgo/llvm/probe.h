/* Asks Clang's front end where the functions of one job of a plan start. */
#ifndef CLI_PGO_LLVM_PROBE_H
#define CLI_PGO_LLVM_PROBE_H

#include "cli/pgo/profile/samples.h"

/* What `pgo train` leaves beside an object for `save` and `status`: a portable profile with only listings. */
#define LISTINGS_SUFFIX ".limbtrace-listings"

/* Lists each function that the job defines, as written and expanded, those that will be inlined included. */
bool probe_listings(char *const *job, struct samples *today, GError **error);

#endif
