#include "cli/pgo/profile/index.h"

#include "cli/pgo/profile/counts.h"

struct unit_index {
    GHashTable *by_name;
    unsigned unit_count;
    double *weights; /* by unit */
};

struct candidate {
    struct pgo_unit *unit;
    unsigned named_count, same_count;
    const struct routine *last_named, *last_same; /* so that a name saved twice counts once */
};

struct unit_index *unit_index_new(GPtrArray *units)
{
    struct unit_index *index = g_new(struct unit_index, 1);

    *index = (struct unit_index){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                                 units->len, g_new0(double, units->len)};
    for (unsigned number = 0; number < units->len; number++) {
        struct pgo_unit *unit = units->pdata[number];

        FOR_EACH (struct routine, routine, unit->routines) {
            struct index_entry entry = {unit, routine, number};

            if (!unit_index_find(index, routine->name))
                g_hash_table_insert(index->by_name, (void *)routine->name,
                                    g_ptr_array_new_with_free_func(g_free));
            g_ptr_array_add(unit_index_find(index, routine->name), g_memdup2(&entry, sizeof entry));
            index->weights[number] += graph_weight(&routine->graph);
        }
    }
    return index;
}

void unit_index_free(struct unit_index *index)
{
    g_hash_table_unref(index->by_name);
    g_free(index->weights);
    g_free(index);
}

GPtrArray *unit_index_find(const struct unit_index *index, const char *name)
{
    return g_hash_table_lookup(index->by_name, name);
}

static void vote(struct candidate *candidate, const struct index_entry *entry, const struct routine *routine)
{
    candidate->unit = entry->unit;
    candidate->named_count += candidate->last_named != routine;
    candidate->last_named = routine;
    if (candidate->last_same != routine && routine_same_code(entry->routine, routine)) {
        candidate->same_count++;
        candidate->last_same = routine;
    }
}

struct pgo_unit *unit_index_home(const struct unit_index *index, const struct pgo_unit *unit,
                                 unsigned *same_count)
{
    g_autofree struct candidate *candidates = g_new0(struct candidate, index->unit_count + 1);
    unsigned best = 0;

    FOR_EACH (struct routine, routine, unit->routines) {
        GPtrArray *entries = unit_index_find(index, routine->name);

        FOR_EACH (struct index_entry, entry, entries)
            vote(&candidates[entry->unit_number], entry, routine);
    }
    for (unsigned i = 1; i < index->unit_count; i++) {
        const struct candidate *one = &candidates[i], *other = &candidates[best];

        if ((ORDER(one->named_count + one->same_count, other->named_count + other->same_count)
                 ?: ORDER(index->weights[i], index->weights[best])) > 0)
            best = i;
    }
    *same_count = candidates[best].same_count;
    return candidates[best].unit;
}
