/* The differential flame graph. Each path is as wide as its larger side, so removed code still shows. */
#include "cli/diff/views.h"
#include "cli/export/flame.h"

#include <math.h>

enum { UNCHANGED_SHADE = 0xee, STRONGEST_FADE = 0x90 };

#define STRONGEST_CHANGE_PERCENT 50

static unsigned change_colour(const struct comparison *comparison, const struct entry *path)
{
    double percent = entry_change_percent(path, AMOUNT_TOTAL);
    bool is_noise = fabs(percent) < entry_noise_percent(comparison, path, AMOUNT_TOTAL);
    double strength = is_noise ? 0 : fmin(fabs(percent) / STRONGEST_CHANGE_PERCENT, 1);
    unsigned faded = UNCHANGED_SHADE - (unsigned)(STRONGEST_FADE * strength);

    return percent > 0 ? UNCHANGED_SHADE << 16 | faded << 8 | faded
                       : faded << 16 | (faded + UNCHANGED_SHADE) / 2 << 8 | UNCHANGED_SHADE;
}

static void describe_amount(GString *text, const char *label, const struct entry *path, enum amount amount,
                            struct short_text (*format)(uint64_t))
{
    g_string_append_printf(text, "%s %s to %s (%s)", label, format(llround(path->typical[OLD][amount])).text,
                           format(llround(path->typical[NEW][amount])).text,
                           format_change(path, amount).text);
}

static struct flame_look describe_path(guint index, const void *data)
{
    const struct comparison *comparison = data;
    const struct entry *path = comparison->paths->pdata[index];
    GString *remark = g_string_new(NULL);

    describe_amount(remark, "total", path, AMOUNT_TOTAL, comparison->metric->format);
    describe_amount(remark, "; self", path, AMOUNT_SELF, comparison->metric->format);
    if (comparison->measures & MEASURES_CALLS)
        describe_amount(remark, "; calls", path, AMOUNT_CALLS, format_count);
    return (struct flame_look){change_colour(comparison, path), g_string_free(remark, FALSE)};
}

void diff_write_svg(const struct diff_request *request)
{
    const struct comparison *comparison = request->comparison;
    g_autofree struct flame_node *nodes = g_new0(struct flame_node, comparison->paths->len);
    g_autofree char *title = g_strdup_printf("%s to %s", comparison->labels[OLD], comparison->labels[NEW]);
    g_autofree char *subtitle =
        g_strdup_printf("%s: %s in all; red grew, blue shrank; width is the larger side",
                        comparison->metric->description, format_change(comparison->whole, AMOUNT_TOTAL).text);

    for (guint index = comparison->paths->len; index-- > 0;) {
        const struct entry *path = comparison->paths->pdata[index];

        nodes[index].parent = path->parent ? (int)path->parent->index : -1;
        nodes[index].name = path->name;
        nodes[index].weight +=
            llround(fmax(path->typical[OLD][AMOUNT_SELF], path->typical[NEW][AMOUNT_SELF]));
        if (path->parent)
            nodes[path->parent->index].weight += nodes[index].weight;
    }
    flame_write_svg(
        &(struct flame){title, subtitle, nodes, comparison->paths->len, describe_path, comparison},
        request->stream);
}
