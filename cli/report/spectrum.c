#include "cli/report/spectrum.h"

enum { MOST_UNGROUPED_ROWS = 8, FRINGE_PERCENT = 5 };

void free_spectrum(gpointer spectrum)
{
    g_array_unref(((Spectrum *)spectrum)->bands);
    g_free(spectrum);
}

static struct band band_of(const struct size_row *row, bool by_products)
{
    double work = (double)row->work;

    if (by_products && !row->limbs[1])
        work *= (double)row->limbs[0];
    else if (!by_products && row->limbs[1])
        work /= (double)row->limbs[1];
    return (struct band){
        {row->limbs[0], row->limbs[1]}, {row->limbs[0], row->limbs[1]}, row->calls, row->total_ns, work};
}

static void widen(struct band *sum, const struct band *addend)
{
    for (int i = 0; i < 2; i++) {
        sum->least[i] = sum->calls ? MIN(sum->least[i], addend->least[i]) : addend->least[i];
        sum->most[i] = MAX(sum->most[i], addend->most[i]);
    }
    sum->calls += addend->calls;
    sum->total_ns += addend->total_ns;
    sum->work += addend->work;
}

gint smaller_band_first(gconstpointer one, gconstpointer other)
{
    const uint64_t *left = ((const struct band *)one)->least, *right = ((const struct band *)other)->least;
    int i = left[0] == right[0];

    return (left[i] > right[i]) - (left[i] < right[i]);
}

/* Joins neighbours of equal sizes, or with first sizes between the same powers of two. */
static void join_bands(GArray *bands, bool by_octave)
{
    struct band *all = (struct band *)(void *)bands->data;
    guint kept = 0;

    for (guint i = 0; i < bands->len; i++) {
        if (kept && (by_octave ? g_bit_storage(all[i].least[0]) == g_bit_storage(all[kept - 1].least[0])
                               : smaller_band_first(&all[i], &all[kept - 1]) == 0))
            widen(&all[kept - 1], &all[i]);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(bands, kept);
}

static uint64_t band_weight(const struct band *band, const struct band *whole)
{
    return whole->total_ns ? band->total_ns : band->calls;
}

/* Joins the smallest sizes, and the largest, as long as they matter little. */
static void join_fringes(GArray *bands, const struct band *whole)
{
    uint64_t fringe = band_weight(whole, whole) / 100 * FRINGE_PERCENT;

    for (int from_top = 0; from_top < 2; from_top++) {
        while (bands->len > 1) {
            guint first = from_top ? bands->len - 2 : 0;
            struct band *pair = &g_array_index(bands, struct band, first);

            if (band_weight(&pair[0], whole) + band_weight(&pair[1], whole) > fringe)
                break;
            widen(&pair[0], &pair[1]);
            g_array_remove_index(bands, first + 1);
        }
    }
}

Spectrum *spectrum_of(const struct report *report, const struct function *function)
{
    Spectrum *spectrum = g_new0(Spectrum, 1);

    spectrum->function = function;
    spectrum->algorithm = algorithm_of(function->name, function->variant);
    spectrum->by_products = spectrum->algorithm && spectrum->algorithm->by_products;
    spectrum->bands = g_array_new(FALSE, FALSE, sizeof(struct band));
    FOR_EACH (struct context, context, function->contexts) {
        FOR_EACH (struct size_row, row, context->sizes) {
            struct band band = band_of(row, spectrum->by_products);

            g_array_append_val(spectrum->bands, band);
            widen(&spectrum->whole, &band);
        }
    }
    g_array_sort(spectrum->bands, smaller_band_first);
    join_bands(spectrum->bands, false);
    if (report->options.format == REPORT_TEXT && !report->options.name &&
        spectrum->bands->len > MOST_UNGROUPED_ROWS) {
        join_bands(spectrum->bands, true);
        if (report_is_abridged(report))
            join_fringes(spectrum->bands, &spectrum->whole);
    }
    return spectrum;
}
