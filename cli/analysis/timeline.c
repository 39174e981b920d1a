#include "cli/analysis/timeline.h"

#include "cli/util/text.h"
#include "cli/util/units.h"

uint64_t timeline_origin_ns(const struct profile *profile)
{
    uint64_t origin_ns = UINT64_MAX;

    FOR_EACH (struct call, call, profile->timeline)
        origin_ns = MIN(origin_ns, call->start_realtime_ns);
    return origin_ns;
}

char *timeline_summary(const struct profile *profile)
{
    GString *text = g_string_new(NULL);
    uint64_t kept = profile->timeline->len, dropped = profile->timeline_dropped_calls;

    g_string_printf(text, "the timeline holds %s call%s", format_count(kept).text, text_plural(kept));
    if (profile->timeline_min_ns)
        g_string_append_printf(text, " of %s or more", format_ns(profile->timeline_min_ns).text);
    if (dropped)
        g_string_append_printf(
            text,
            " and dropped %s older one%s\n"
            "  To cover more time, record with a higher --timeline-calls or --timeline-min.",
            format_count(dropped).text, text_plural(dropped));
    return g_string_free(text, FALSE);
}
