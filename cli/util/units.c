#include "cli/util/units.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static struct short_text G_GNUC_PRINTF(1, 2) short_text(const char *format, ...)
{
    struct short_text result;
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct short_text format_real(double value)
{
    double size = fabs(value);

    return short_text("%.*f", size < 0.9995 ? 3 : size < 9.995 ? 2 : size < 99.95 ? 1 : 0, value);
}

struct short_text format_ns(uint64_t ns)
{
    static const char *const units[] = {"us", "ms", "s"};
    double value = (double)ns / 1000;
    size_t unit = 0;

    if (ns < 1000)
        return short_text("%" PRIu64 " ns", ns);
    for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    return short_text("%s %s", format_real(value).text, units[unit]);
}

struct short_text format_count(uint64_t count)
{
    if (count < 1000)
        return short_text("%" PRIu64, count);
    return short_text("%s,%03u", format_count(count / 1000).text, (unsigned)(count % 1000));
}

struct short_text format_bytes(uint64_t bytes)
{
    g_autofree char *text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *plain_spaces = g_utf8_normalize(text, -1, G_NORMALIZE_ALL);

    return short_text("%s", plain_spaces);
}

struct short_text format_percent(double percent)
{
    return short_text("%.1f%%", percent);
}

double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}
