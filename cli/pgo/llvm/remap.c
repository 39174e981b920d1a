#include "cli/pgo/llvm/remap.h"

#include "cli/pgo/llvm/expanded.h"

#include <string.h>

/* After an edit, the two texts are taken up again where this many lines agree, if that is near enough. */
enum { ANCHOR_LINES = 2, MAX_EDIT_LINES = 2000 };

struct line_map {
    enum fit_grade grade;
    GHashTable *offsets; /* old to 1 + today's */
};

struct remapping {
    const struct samples *saved;
    GHashTable *today; /* name to GSList of struct listing */
    GHashTable *maps;  /* saved listing to struct line_map */
};

struct lines {
    const struct listed_line *at;
    unsigned left;
};

static struct lines lines_of(const struct listing *listing)
{
    return (struct lines){(const struct listed_line *)listing->lines->data, listing->lines->len};
}

static struct lines skip(struct lines lines, unsigned count)
{
    return (struct lines){lines.at + count, lines.left - count};
}

static bool is_anchor(struct lines old, struct lines today)
{
    for (unsigned i = 0; i < MIN(ANCHOR_LINES, old.left); i++)
        if (i == today.left || old.at[i].text != today.at[i].text)
            return false;
    return true;
}

/* Skips as few lines as bring the texts together again. */
static bool pass_edit(struct lines *old, struct lines *today)
{
    for (unsigned total = 1; total < MIN(old->left + today->left, MAX_EDIT_LINES); total++) {
        for (unsigned removed = 0; removed <= total && removed < old->left; removed++) {
            if (total - removed < today->left &&
                is_anchor(skip(*old, removed), skip(*today, total - removed))) {
                *old = skip(*old, removed);
                *today = skip(*today, total - removed);
                return true;
            }
        }
    }
    return false;
}

static GHashTable *align(struct lines old, struct lines today)
{
    GHashTable *offsets = g_hash_table_new(NULL, NULL);

    while (old.left > 0 && today.left > 0 && (old.at->text == today.at->text || pass_edit(&old, &today))) {
        g_hash_table_insert(offsets, GUINT_TO_POINTER(old.at->offset),
                            GUINT_TO_POINTER(today.at->offset + 1));
        old = skip(old, 1);
        today = skip(today, 1);
    }
    return offsets;
}

static enum fit_grade grade_of(unsigned matched, const struct listing *old, const struct listing *today)
{
    if (matched == old->lines->len && matched == today->lines->len)
        return FIT_UNCHANGED;
    return 2 * matched >= old->lines->len ? FIT_PARTLY : FIT_DROPPED;
}

/* A function is listed as written and expanded, and static ones may share a name. The listing with the most
 * lines in common is taken. */
static struct line_map *map_lines(const struct listing *old, const GSList *candidates)
{
    struct line_map *map = g_new(struct line_map, 1);

    *map = (struct line_map){FIT_DROPPED, g_hash_table_new(NULL, NULL)};
    for (; candidates; candidates = candidates->next) {
        g_autoptr(GHashTable) offsets = align(lines_of(old), lines_of(candidates->data));
        const enum fit_grade grade = grade_of(g_hash_table_size(offsets), old, candidates->data);

        if (grade > map->grade ||
            (grade == FIT_PARTLY && g_hash_table_size(offsets) > g_hash_table_size(map->offsets))) {
            g_hash_table_unref(map->offsets);
            *map = (struct line_map){grade, g_steal_pointer(&offsets)};
        }
    }
    return map;
}

static void line_map_free(void *map)
{
    g_hash_table_unref(((struct line_map *)map)->offsets);
    g_free(map);
}

struct remapping *remapping_new(const struct samples *saved, const struct samples *today)
{
    struct remapping *remapping = g_new(struct remapping, 1);

    *remapping =
        (struct remapping){saved, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free),
                           g_hash_table_new_full(NULL, NULL, NULL, line_map_free)};
    FOR_EACH (struct listing, listing, today->listings) {
        const char *function = listed_function(listing);
        GSList *others = NULL;

        g_hash_table_steal_extended(remapping->today, function, NULL, (void **)&others);
        g_hash_table_insert(remapping->today, (void *)function, g_slist_prepend(others, listing));
    }
    return remapping;
}

void remapping_free(struct remapping *remapping)
{
    g_hash_table_unref(remapping->today);
    g_hash_table_unref(remapping->maps);
    g_free(remapping);
}

static const struct line_map *map_for(struct remapping *remapping, const struct sample_frame *frame)
{
    static const struct line_map gone = {FIT_GONE, NULL}, unlisted = {FIT_DROPPED, NULL};
    const GSList *candidates = g_hash_table_lookup(remapping->today, frame->function);
    const struct listing *old = samples_find_listing(remapping->saved, frame->function, frame->listing);

    if (!candidates || !old)
        return candidates ? &unlisted : &gone;
    if (!g_hash_table_contains(remapping->maps, old))
        g_hash_table_insert(remapping->maps, (void *)old, map_lines(old, candidates));
    return g_hash_table_lookup(remapping->maps, old);
}

enum fit_grade remapping_grade(struct remapping *remapping, const struct sample_frame *frame)
{
    return map_for(remapping, frame)->grade;
}

bool remapping_move(struct remapping *remapping, struct sample_frame *frames, unsigned depth)
{
    for (struct sample_frame *frame = frames; frame < frames + depth; frame++) {
        const struct line_map *map = map_for(remapping, frame);

        if (map->grade == FIT_DROPPED)
            return false;
        if (map->grade == FIT_GONE || frame->offset == 0)
            continue;

        unsigned moved = GPOINTER_TO_UINT(g_hash_table_lookup(map->offsets, GUINT_TO_POINTER(frame->offset)));

        if (moved == 0)
            return false;
        frame->offset = moved - 1;
    }
    return true;
}

struct samples *remapping_apply(struct remapping *remapping)
{
    struct samples *moved = samples_new();
    struct sample_frame frames[SAMPLE_MAX_DEPTH];

    FOR_EACH (struct sample_count, count, remapping->saved->counts) {
        memcpy(frames, count->frames, count->depth * sizeof *frames);
        if (remapping_move(remapping, frames, count->depth))
            samples_add(moved, count->kind, count->count, frames, count->depth)->callee = count->callee;
    }
    return moved;
}
