#include "cli/analysis/shares.h"

#include "cli/util/error.h"

#include <math.h>

void heat_add(struct heat *heat, const struct profile *profile, const struct sample *sample)
{
    bool by_events = profile->measures & MEASURES_EVENTS;

    heat->count += by_events ? sample->event_samples : sample->count;
    heat->weight += by_events ? sample->events : sample->cpu_ns;
    heat->off_cpu_ns += sample->off_cpu_ns;
}

struct heat heat_of_profile(const struct profile *profile)
{
    struct heat heat = {0};

    FOR_EACH (struct sample, sample, profile->samples)
        heat_add(&heat, profile, sample);
    return heat;
}

double share_error(struct heat part, struct heat whole)
{
    double count = (double)whole.count, share = whole.weight ? (double)part.weight / (double)whole.weight : 0;
    double adjusted = (share * count + 2) / (count + 4);

    return 200 * sqrt(adjusted * (1 - adjusted) / (count + 4));
}

bool require_samples(const struct profile *profile, const char *what, GError **error)
{
    if (!(profile->measures & MEASURES_SAMPLES))
        return fail(error,
                    "%s needs samples, and this recording in %s mode has none\n"
                    "  Record with --samples to take them beside the hooks, or with --mode sample.",
                    what, profile->mode);
    return profile->samples->len > 0 || fail(error,
                                             "%s needs samples, and the program ended before its first\n"
                                             "  Give it more work, or record with a higher --rate.",
                                             what);
}
