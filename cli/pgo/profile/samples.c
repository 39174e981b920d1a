#include "cli/pgo/profile/samples.h"

#include "cli/model/model.h"
#include "cli/pgo/profile/counts.h"

#include <stdlib.h>
#include <string.h>

static void listing_free(void *pointer)
{
    struct listing *listing = pointer;

    g_array_unref(listing->lines);
    g_free(listing);
}

struct samples *samples_new(void)
{
    struct samples *samples = g_new(struct samples, 1);

    samples->counts = g_ptr_array_new_with_free_func(g_free);
    samples->listings = g_ptr_array_new_with_free_func(listing_free);
    return samples;
}

void samples_free(struct samples *samples)
{
    g_ptr_array_unref(samples->counts);
    g_ptr_array_unref(samples->listings);
    g_free(samples);
}

struct sample_count *samples_add(struct samples *samples, enum sample_kind kind, int64_t count,
                                 const struct sample_frame *frames, unsigned depth)
{
    struct sample_count *added = g_malloc(sizeof *added + depth * sizeof *frames);

    *added = (struct sample_count){.kind = kind, .count = count, .depth = depth};
    memcpy(added->frames, frames, depth * sizeof *frames);
    g_ptr_array_add(samples->counts, added);
    return added;
}

struct listing *samples_add_listing(struct samples *samples, const char *function, uint32_t hash)
{
    struct listing *listing = g_new(struct listing, 1);

    *listing = (struct listing){function, hash, g_array_new(false, false, sizeof(struct listed_line))};
    g_ptr_array_add(samples->listings, listing);
    return listing;
}

static int compare_frames(const struct sample_frame *left, const struct sample_frame *right)
{
    return strcmp(left->function, right->function) ?: ORDER(left->listing, right->listing) ?: ORDER(left->offset, right->offset) ?: ORDER(left->discriminator, right->discriminator);
}

static int compare_counts(const void *left_slot, const void *right_slot)
{
    const struct sample_count *left = *(void *const *)left_slot, *right = *(void *const *)right_slot;
    int order = 0;

    for (unsigned i = 0; order == 0 && i < MIN(left->depth, right->depth); i++)
        order = compare_frames(&left->frames[i], &right->frames[i]);
    return order ?: ORDER(left->depth, right->depth) ?: ORDER(left->kind, right->kind) ?: g_strcmp0(left->callee, right->callee);
}

static int compare_listings(const void *left_slot, const void *right_slot)
{
    const struct listing *left = *(void *const *)left_slot, *right = *(void *const *)right_slot;

    return strcmp(left->function, right->function) ?: ORDER(left->hash, right->hash);
}

static void add_count(void *into_pointer, void *from)
{
    struct sample_count *into = into_pointer;

    into->count = MIN(into->count + ((struct sample_count *)from)->count, GRAPH_MAX_COUNT);
    g_free(from);
}

static void drop_listing(G_GNUC_UNUSED void *into, void *from)
{
    listing_free(from);
}

static void sort_and_join(GPtrArray *array, GCompareFunc compare, void (*join)(void *into, void *from))
{
    gsize count;

    g_ptr_array_sort(array, compare);

    g_autofree void **items = g_ptr_array_steal(array, &count);

    for (gsize i = 0; i < count; i++) {
        if (array->len > 0 && compare(&array->pdata[array->len - 1], &items[i]) == 0)
            join(array->pdata[array->len - 1], items[i]);
        else
            g_ptr_array_add(array, items[i]);
    }
}

void samples_normalise(struct samples *samples)
{
    sort_and_join(samples->counts, compare_counts, add_count);
    sort_and_join(samples->listings, compare_listings, drop_listing);
}

const struct listing *samples_find_listing(const struct samples *samples, const char *function, uint32_t hash)
{
    const struct listing key = {function, hash, NULL}, *slot = &key;
    const GPtrArray *listings = samples->listings;
    void **found = listings->len
                       ? bsearch(&slot, listings->pdata, listings->len, sizeof(void *), compare_listings)
                       : NULL;

    return found ? *found : NULL;
}

bool samples_absorb(struct samples *into, struct samples *from, int64_t weight)
{
    bool fits = true;

    FOR_EACH (struct sample_count, count, from->counts)
        fits &= count_scale(&count->count, weight);
    while (from->counts->len > 0)
        g_ptr_array_add(into->counts, g_ptr_array_steal_index_fast(from->counts, 0));
    while (from->listings->len > 0)
        g_ptr_array_add(into->listings, g_ptr_array_steal_index_fast(from->listings, 0));
    samples_normalise(into);
    return fits;
}
