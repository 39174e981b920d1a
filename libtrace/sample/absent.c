/* Takes the sampler's place in a build that cannot have one. */
#include "libtrace/process/settings.h"

static __attribute__((constructor(102))) void refuse_to_sample(void)
{
    const struct settings *settings = settings_get();

    if (settings && (settings->mode == MODE_SAMPLE || settings->samples_with_hooks))
        WARN("this build of the tracer takes no samples: that needs x86-64 and libunwind's headers\n"
             "  Install them (on Debian: libunwind-dev) and build it again, or record with --mode exact.");
}
