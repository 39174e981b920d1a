/* The profile's functions and places for what the symbols say of an address. */
#ifndef CLI_READ_PLACES_H
#define CLI_READ_PLACES_H

#include "cli/symbols/symbols.h"

struct function *function_of_frame(struct profile *profile, struct module *module,
                                   const struct code_frame *frame);
const struct place *place_of_frame(struct profile *profile, struct module *module,
                                   const struct code_frame *frame);

#endif
