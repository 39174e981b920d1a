#include "cli/read/process/sampling.h"

#include "cli/model/build.h"
#include "cli/util/error.h"

#include <errno.h>

static void warn_of_gaps(struct profile *profile, const struct sampling_record *record, const char *event)
{
    if (record->perf_errno)
        profile_warn(profile,
                     "perf_event_open failed (%s), so CPU timers took the samples, at most one in each "
                     "scheduler tick\n  For higher rates, %s.",
                     g_strerror((int)record->perf_errno),
                     record->perf_threads
                         ? "raise ulimit -l and ulimit -n"
                         : "set kernel.perf_event_paranoid to 2 or less, and let a container "
                           "make that system call");
    if (record->event_errno)
        profile_warn(profile,
                     "%s could not be counted in every thread: %s\n  Ask limbtrace record --event=%s for the "
                     "cause.",
                     event, g_strerror((int)record->event_errno), event);
}

bool add_sampling(struct profile *profile, struct image *image, GError **error)
{
    struct sampling *sampling = &profile->sampling;
    struct sampling_record record;

    if (!image_read(image, image->header.sampling, &record, sizeof record))
        return true;
    record.event[sizeof record.event - 1] = '\0';

    const char *event = record.event[0] ? profile_string(profile, record.event) : NULL;

    if (event && sampling->event && event != sampling->event)
        return fail(error, "samples of %s cannot be added to samples of %s", event, sampling->event);
    if (event && !record.event_errno) {
        sampling->event = event;
        profile->measures |= MEASURES_EVENTS;
    }
    profile->measures |= MEASURES_SAMPLES;
    sampling->rate_hz = MAX(sampling->rate_hz, record.rate_hz);
    sampling->perf_threads += record.perf_threads;
    sampling->timer_threads += record.timer_threads;
    sampling->cpu_ns += record.cpu_ns;
    sampling->overhead_ns += record.overhead_ns;
    sampling->watched_waits |= record.watches_waits != 0;
    for (int loss = 0; loss < LOSSES; loss++)
        sampling->lost_samples[loss] += record.lost_samples[loss];
    warn_of_gaps(profile, &record, event);
    return true;
}
