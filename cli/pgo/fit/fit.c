#include "cli/pgo/fit/fit.h"

#include "cli/pgo/fit/refit.h"

#include <string.h>

/* A function is looked for in its unit's old self. Elsewhere it must be the only one of its name, as after a
 * move to another file: the counts of a header's function in one unit say nothing about another. */
static const struct routine *find_saved(const struct unit_index *index, const struct pgo_unit *home,
                                        const struct routine *today)
{
    GPtrArray *entries = unit_index_find(index, today->name);
    const struct routine *best = NULL;

    FOR_EACH (struct index_entry, entry, entries) {
        if (entry->unit != home && entries->len > 1)
            continue;
        if (routine_same_code(entry->routine, today))
            return entry->routine;
        if (!best || graph_weight(&entry->routine->graph) > graph_weight(&best->graph))
            best = entry->routine;
    }
    return best;
}

static void copy_counters(const struct routine *saved, struct routine *today)
{
    for (unsigned i = 0; i < saved->graph.arc_count; i++)
        today->graph.arcs[i].count = saved->graph.arcs[i].count;
    FOR_EACH (struct site, site, saved->sites) {
        struct site *copy = routine_add_site(today, site->kind);

        memcpy(copy->counters, site->counters, sizeof copy->counters);
        g_array_append_vals(copy->values, site->values->data, site->values->len);
    }
}

static struct fit fit_routine(const struct routine *saved, struct routine *today)
{
    struct fit fit = {saved, FIT_DROPPED, 0};

    if (routine_same_code(saved, today)) {
        copy_counters(saved, today);
        return (struct fit){saved, FIT_UNCHANGED, graph_weight(&saved->graph)};
    }
    if (saved->graph.block_count > 0 && refit_graph(&saved->graph, &today->graph, &fit.kept_weight))
        fit.grade = FIT_PARTLY;
    return fit;
}

GArray *fit_unit(const struct unit_index *index, struct pgo_unit *today)
{
    GArray *fits = g_array_new(false, false, sizeof(struct fit));
    unsigned same_count;
    const struct pgo_unit *home = unit_index_home(index, today, &same_count);

    today->runs = home ? home->runs : 0;
    today->peak = home ? home->peak : 0;
    FOR_EACH (struct routine, routine, today->routines) {
        const struct routine *saved = find_saved(index, home, routine);
        struct fit fit = saved ? fit_routine(saved, routine) : (struct fit){0};

        if (saved)
            g_array_append_val(fits, fit);
        if (fit.grade < FIT_PARTLY)
            graph_clear(&routine->graph);
    }
    return fits;
}
