#include "cli/pgo/profile/unit.h"

#include "cli/pgo/profile/counts.h"

#include <string.h>

const struct site_layout site_layouts[SITE_KINDS] = {
    [SITE_INTERVAL] = {"interval", 4, false},   [SITE_POWER_OF_TWO] = {"power-of-two", 2, false},
    [SITE_COMMON_VALUES] = {"values", 1, true}, [SITE_CALL_TARGETS] = {"targets", 1, true},
    [SITE_AVERAGE] = {"average", 2, false},     [SITE_ALIGNMENT] = {"alignment", 1, false},
    [SITE_FIRST_RUN] = {"first-run", 1, false},
};

static void site_free(void *pointer)
{
    struct site *site = pointer;

    g_array_unref(site->values);
    g_free(site);
}

static void routine_free(void *pointer)
{
    struct routine *routine = pointer;

    graph_clear(&routine->graph);
    g_ptr_array_unref(routine->sites);
    g_free(routine);
}

struct pgo_unit *unit_new(void)
{
    struct pgo_unit *unit = g_new0(struct pgo_unit, 1);

    unit->routines = g_ptr_array_new_with_free_func(routine_free);
    return unit;
}

void unit_free(struct pgo_unit *unit)
{
    g_ptr_array_unref(unit->routines);
    g_free(unit);
}

struct routine *unit_add_routine(struct pgo_unit *unit, const char *name)
{
    struct routine *routine = g_new0(struct routine, 1);

    routine->name = g_intern_string(name);
    routine->sites = g_ptr_array_new_with_free_func(site_free);
    g_ptr_array_add(unit->routines, routine);
    return routine;
}

struct site *routine_add_site(struct routine *routine, enum site_kind kind)
{
    struct site *site = g_new0(struct site, 1);

    site->kind = kind;
    site->values = g_array_new(false, false, sizeof(struct site_value));
    g_ptr_array_add(routine->sites, site);
    return site;
}

bool routine_same_code(const struct routine *left, const struct routine *right)
{
    if (left->name != right->name || left->content != right->content)
        return false;
    return left->graph.block_count == 0 || right->graph.block_count == 0 ||
           (left->inlined == right->inlined && graph_same_shape(&left->graph, &right->graph));
}

static int compare_value_keys(const void *left_pointer, const void *right_pointer)
{
    const struct site_value *left = left_pointer, *right = right_pointer;

    return ORDER(left->number, right->number) ?: g_strcmp0(left->target, right->target) ?: ORDER(left->elsewhere, right->elsewhere);
}

static int compare_value_counts(const void *left, const void *right)
{
    return ORDER(((const struct site_value *)right)->count, ((const struct site_value *)left)->count);
}

/* Adds up equal values and keeps the commonest, as many as GCC tracks. */
static void normalise_values(GArray *array)
{
    struct site_value *values = (struct site_value *)array->data;
    unsigned kept = 0;

    g_array_sort(array, compare_value_keys);
    for (unsigned i = 0; i < array->len; i++) {
        if (kept > 0 && compare_value_keys(&values[kept - 1], &values[i]) == 0)
            values[kept - 1].count = MIN(values[kept - 1].count + values[i].count, GRAPH_MAX_COUNT);
        else
            values[kept++] = values[i];
    }
    g_array_set_size(array, kept);
    g_array_sort(array, compare_value_counts);
    g_array_set_size(array, MIN(kept, SITE_MAX_VALUES));
}

static bool routine_ran(const struct routine *routine)
{
    for (unsigned i = 0; i < routine->graph.arc_count; i++)
        if (routine->graph.arcs[i].count != 0)
            return true;
    return false;
}

static int compare_routines(const struct routine *left, const struct routine *right)
{
    return strcmp(left->name, right->name) ?: ORDER(left->content, right->content);
}

static int compare_routine_slots(const void *left, const void *right)
{
    return compare_routines(*(struct routine *const *)left, *(struct routine *const *)right);
}

void unit_normalise(struct pgo_unit *unit)
{
    FOR_EACH (struct routine, routine, unit->routines) {
        if (!routine_ran(routine)) {
            graph_clear(&routine->graph);
            g_ptr_array_set_size(routine->sites, 0);
        }
        FOR_EACH (struct site, site, routine->sites)
            normalise_values(site->values);
    }
    g_ptr_array_sort(unit->routines, compare_routine_slots);
}

int unit_compare(const struct pgo_unit *left, const struct pgo_unit *right)
{
    for (unsigned i = 0; i < MIN(left->routines->len, right->routines->len); i++) {
        int order = compare_routines(left->routines->pdata[i], right->routines->pdata[i]);

        if (order != 0)
            return order;
    }
    return ORDER(left->routines->len, right->routines->len);
}

bool unit_scale(struct pgo_unit *unit, int64_t weight)
{
    bool fits = count_scale(&unit->runs, weight) && count_scale(&unit->peak, weight);

    FOR_EACH (struct routine, routine, unit->routines) {
        for (unsigned i = 0; i < routine->graph.arc_count; i++)
            fits &= count_scale(&routine->graph.arcs[i].count, weight);
        FOR_EACH (struct site, site, routine->sites) {
            if (site->kind == SITE_ALIGNMENT || site->kind == SITE_FIRST_RUN)
                continue;
            for (unsigned i = 0; i < SITE_MAX_COUNTERS; i++)
                fits &= count_scale(&site->counters[i], weight);
            for (unsigned i = 0; i < site->values->len; i++)
                fits &= count_scale(&g_array_index(site->values, struct site_value, i).count, weight);
        }
    }
    return fits;
}

static bool absorb_site(struct site *into, const struct site *from)
{
    int64_t *first = &into->counters[0], other = from->counters[0];
    bool fits = true;

    if (into->kind == SITE_ALIGNMENT || into->kind == SITE_FIRST_RUN) {
        if (*first == 0 || (other != 0 && other < *first))
            *first = other;
    } else if (site_layouts[into->kind].has_values) {
        /* A negative total is GCC's mark that the list once overflowed. */
        g_array_append_vals(into->values, from->values->data, from->values->len);
        bool overflowed = *first < 0 || other < 0;

        *first = ABS(*first);
        fits = count_add(first, ABS(other));
        *first = overflowed ? -*first : *first;
    } else {
        for (unsigned i = 0; i < SITE_MAX_COUNTERS; i++)
            fits &= count_add(&into->counters[i], from->counters[i]);
    }
    return fits;
}

static bool same_sites(const struct routine *left, const struct routine *right)
{
    bool same = left->sites->len == right->sites->len;

    for (unsigned i = 0; same && i < left->sites->len; i++)
        same = ((struct site *)left->sites->pdata[i])->kind == ((struct site *)right->sites->pdata[i])->kind;
    return same;
}

static bool absorb_routine(struct routine *into, struct routine *from)
{
    bool fits = true;

    if (into->graph.block_count == 0) {
        struct routine empty = *into;

        *into = *from;
        *from = empty;
    }
    if (from->graph.block_count == 0)
        return true;
    for (unsigned i = 0; i < into->graph.arc_count; i++)
        fits &= count_add(&into->graph.arcs[i].count, from->graph.arcs[i].count);
    if (!same_sites(into, from))
        g_ptr_array_set_size(into->sites, 0);
    for (unsigned i = 0; i < into->sites->len; i++)
        fits &= absorb_site(into->sites->pdata[i], from->sites->pdata[i]);
    return fits;
}

/* Searches the first length routines, from *position on, and moves *position past those that sort earlier. */
static struct routine *find_same_code(GPtrArray *routines, unsigned length, unsigned *position,
                                      const struct routine *wanted)
{
    while (*position < length && compare_routines(routines->pdata[*position], wanted) < 0)
        ++*position;
    for (unsigned i = *position; i < length && compare_routines(routines->pdata[i], wanted) == 0; i++)
        if (routine_same_code(routines->pdata[i], wanted))
            return routines->pdata[i];
    return NULL;
}

bool unit_absorb(struct pgo_unit *into, struct pgo_unit *from)
{
    bool fits = count_add(&into->runs, from->runs) && count_add(&into->peak, from->peak);
    unsigned known = into->routines->len, position = 0;
    gsize count;
    g_autofree struct routine **arrivals = (struct routine **)g_ptr_array_steal(from->routines, &count);

    for (gsize i = 0; i < count; i++) {
        struct routine *twin = find_same_code(into->routines, known, &position, arrivals[i]);

        if (twin) {
            fits &= absorb_routine(twin, arrivals[i]);
            routine_free(arrivals[i]);
        } else {
            g_ptr_array_add(into->routines, arrivals[i]);
        }
    }
    unit_normalise(into);
    return fits;
}
