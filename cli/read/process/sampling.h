/* What a process's file says about how it was sampled. */
#ifndef CLI_READ_PROCESS_SAMPLING_H
#define CLI_READ_PROCESS_SAMPLING_H

#include "cli/read/process/image.h"

/* Adds to the profile's measures, sums and warnings. Fails if the profile has samples of another event. */
bool add_sampling(struct profile *profile, struct image *image, GError **error);

#endif
