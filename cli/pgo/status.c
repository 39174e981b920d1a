#include "cli/pgo/status.h"

#include "cli/pgo/find.h"
#include "cli/pgo/gcc/training.h"
#include "cli/pgo/llvm/probe.h"
#include "cli/pgo/llvm/remap.h"
#include "cli/pgo/profile/counts.h"

#include <string.h>

static struct standing *standing_for(GHashTable *standings, const void *key, const char *symbol)
{
    if (!g_hash_table_contains(standings, key))
        g_hash_table_insert(standings, (void *)key,
                            g_memdup2(&(struct standing){.symbol = symbol}, sizeof(struct standing)));
    return g_hash_table_lookup(standings, key);
}

/* Several objects may be made from one file. A function stands as it does in the one that it fits best. */
static void note_fits(GHashTable *standings, const GArray *fits)
{
    for (unsigned i = 0; i < fits->len; i++) {
        const struct fit *fit = &g_array_index(fits, struct fit, i);
        struct standing *standing = standing_for(standings, fit->saved, fit->saved->name);

        standing->grade = MAX(standing->grade, fit->grade);
        standing->kept_weight = MAX(standing->kept_weight, fit->kept_weight);
    }
}

static bool measure_counters(const struct portable *profile, GPtrArray *stems, GHashTable *standings,
                             GError **error)
{
    g_autoptr(UnitIndex) index = unit_index_new(profile->units);

    if (profile->units->len == 0)
        return fail(error,
                    "the profile holds samples for Clang, and GCC made the build\n  Build with Clang.");
    FOR_EACH (struct pgo_unit, unit, profile->units)
        FOR_EACH (struct routine, routine, unit->routines)
            standing_for(standings, routine, routine->name)->weight = graph_weight(&routine->graph);
    FOR_EACH (char, stem, stems) {
        g_autoptr(PgoUnit) today = training_load_notes(stem, error);

        if (!today)
            return false;

        g_autoptr(GArray) fits = fit_unit(index, today);

        note_fits(standings, fits);
    }
    return true;
}

static bool load_listings(GPtrArray *stems, struct samples *today, GError **error)
{
    FOR_EACH (char, stem, stems) {
        g_autofree char *path = g_strconcat(stem, LISTINGS_SUFFIX, NULL);
        g_autoptr(Portable) part = portable_load(path, error);

        if (!part)
            return false;
        while (part->samples->listings->len > 0)
            g_ptr_array_add(today->listings, g_ptr_array_steal_index_fast(part->samples->listings, 0));
    }
    samples_normalise(today);
    return true;
}

/* A sample belongs to the function that has the machine code, and is lost with any line that led to it. */
static void note_samples(GHashTable *standings, struct remapping *remapping, const struct sample_count *count)
{
    struct standing *standing = standing_for(standings, count->frames[0].function, count->frames[0].function);
    struct sample_frame frames[SAMPLE_MAX_DEPTH];
    enum fit_grade grade = remapping_grade(remapping, &count->frames[0]);
    bool kept = grade >= FIT_PARTLY;

    memcpy(frames, count->frames, count->depth * sizeof *frames);
    for (unsigned i = 1; i < count->depth; i++)
        kept &= remapping_grade(remapping, &frames[i]) >= FIT_PARTLY;
    kept = kept && remapping_move(remapping, frames, count->depth);
    grade = kept ? grade : MIN(grade, FIT_PARTLY);
    standing->grade = standing->weight == 0 ? grade : MIN(standing->grade, grade);
    standing->weight += (double)count->count;
    standing->kept_weight += kept ? (double)count->count : 0;
}

static bool measure_samples(const struct portable *profile, GPtrArray *stems, GHashTable *standings,
                            GError **error)
{
    g_autoptr(Samples) today = samples_new();

    if (profile->samples->counts->len == 0)
        return fail(error, "the profile holds counters for GCC, and Clang made the build\n  Build with GCC.");
    if (!load_listings(stems, today, error))
        return false;

    g_autoptr(Remapping) remapping = remapping_new(profile->samples, today);

    FOR_EACH (struct sample_count, count, profile->samples->counts)
        if (count->kind == SAMPLE_LINE && count->count > 0)
            note_samples(standings, remapping, count);
    return true;
}

static bool measure(const struct portable *profile, const char *directory, GHashTable *standings,
                    GError **error)
{
    g_autoptr(GPtrArray) by_gcc = training_find(directory, error);
    g_autoptr(GPtrArray) by_clang =
        by_gcc ? find_stems(directory, (const char *const[]){LISTINGS_SUFFIX, NULL}, error) : NULL;

    if (!by_clang)
        return false;
    if (by_gcc->len > 0 && (by_clang->len == 0 || profile->units->len > 0))
        return measure_counters(profile, by_gcc, standings, error);
    if (by_clang->len > 0)
        return measure_samples(profile, by_clang, standings, error);
    return fail(error,
                "%s holds no object that 'limbtrace pgo train' compiled\n"
                "  Build today's source there with CC=\"limbtrace pgo train -- gcc\". It need not run.",
                directory);
}

static int compare_losses(const void *left_pointer, const void *right_pointer)
{
    const struct standing *left = left_pointer, *right = right_pointer;

    return ORDER(right->weight - right->kept_weight, left->weight - left->kept_weight) ?: ORDER(right->weight, left->weight) ?: strcmp(left->symbol, right->symbol) ?: ORDER(left->grade, right->grade);
}

static void collect(G_GNUC_UNUSED void *key, void *standing, void *sorted)
{
    if (((struct standing *)standing)->weight > 0)
        g_array_append_vals(sorted, standing, 1);
}

GArray *status_measure(const struct portable *profile, const char *directory, GError **error)
{
    g_autoptr(GHashTable) standings = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    if (!measure(profile, directory, standings, error))
        return NULL;

    GArray *sorted = g_array_new(false, false, sizeof(struct standing));

    g_hash_table_foreach(standings, collect, sorted);
    g_array_sort(sorted, compare_losses);
    return sorted;
}
