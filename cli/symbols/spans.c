#include "cli/symbols/spans.h"

GArray *spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct span));
}

void spans_add(GArray *spans, uint64_t start, uint64_t end, void *item)
{
    struct span span = {start, end, item, 0};

    g_array_append_val(spans, span);
}

static gint earlier_span_first(gconstpointer one, gconstpointer other)
{
    const struct span *left = one, *right = other;

    return (left->start > right->start) - (left->start < right->start);
}

void spans_sort(GArray *spans)
{
    uint64_t reach = 0;

    g_array_sort(spans, earlier_span_first); /* stable */
    for (guint i = 0; i < spans->len; i++) {
        struct span *span = &g_array_index(spans, struct span, i);

        span->reach = reach = MAX(reach, span->end);
    }
}

const struct span *spans_find(const GArray *spans, uint64_t address)
{
    const struct span *all = (const struct span *)(void *)spans->data;
    guint low = 0, high = spans->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && all[low].reach > address)
        if (all[low].end > address)
            return &all[low];
    return NULL;
}
