#include "cli/read/places.h"

#include "cli/model/build.h"

struct function *function_of_frame(struct profile *profile, struct module *module,
                                   const struct code_frame *frame)
{
    return profile_function(profile, &(struct function){.name = frame->name,
                                                        .symbol = frame->symbol,
                                                        .variant = frame->variant,
                                                        .module = module,
                                                        .address = frame->entry,
                                                        .source = frame->definition});
}

const struct place *place_of_frame(struct profile *profile, struct module *module,
                                   const struct code_frame *frame)
{
    return profile_place(
        profile, &(struct place){.function = function_of_frame(profile, module, frame),
                                 .at = frame->at,
                                 .discriminator = frame->discriminator,
                                 .host = frame->host ? place_of_frame(profile, module, frame->host) : NULL});
}
