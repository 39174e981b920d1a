#include "cli/pgo/profile/portable.h"

#include "cli/pgo/profile/index.h"

struct portable *portable_new(void)
{
    struct portable *portable = g_new(struct portable, 1);

    portable->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    portable->samples = samples_new();
    return portable;
}

void portable_free(struct portable *portable)
{
    g_ptr_array_unref(portable->units);
    samples_free(portable->samples);
    g_free(portable);
}

static int compare_unit_slots(const void *left, const void *right)
{
    return unit_compare(*(struct pgo_unit *const *)left, *(struct pgo_unit *const *)right);
}

static bool same_code(const struct pgo_unit *left, const struct pgo_unit *right)
{
    if (left->routines->len != right->routines->len)
        return false;
    for (unsigned i = 0; i < left->routines->len; i++)
        if (!routine_same_code(left->routines->pdata[i], right->routines->pdata[i]))
            return false;
    return true;
}

/* A unit joins its twin from the same build, as when two programs compile one file, or else its self from an
 * earlier input, which may have been edited since. */
static struct pgo_unit *find_home(const struct unit_index *earlier, struct pgo_unit *previous,
                                  const struct pgo_unit *unit)
{
    unsigned same_count;
    struct pgo_unit *home = unit_index_home(earlier, unit, &same_count);

    if (previous && same_code(previous, unit))
        return previous;
    return 2 * same_count > unit->routines->len ? home : NULL;
}

bool portable_absorb(struct portable *into, struct portable *from, int64_t weight)
{
    g_autoptr(UnitIndex) earlier = unit_index_new(into->units);
    bool fits = samples_absorb(into->samples, from->samples, weight);
    struct pgo_unit *previous = NULL;

    FOR_EACH (struct pgo_unit, unit, from->units) {
        unit_normalise(unit);
        fits &= unit_scale(unit, weight);
    }
    g_ptr_array_sort(from->units, compare_unit_slots);

    gsize count;
    g_autofree struct pgo_unit **arrivals = (struct pgo_unit **)g_ptr_array_steal(from->units, &count);

    for (gsize i = 0; i < count; i++) {
        struct pgo_unit *home = find_home(earlier, previous, arrivals[i]);

        if (home)
            fits &= unit_absorb(home, arrivals[i]);
        if (home || arrivals[i]->routines->len == 0)
            unit_free(arrivals[i]);
        else
            g_ptr_array_add(into->units, previous = arrivals[i]);
    }
    g_ptr_array_sort(into->units, compare_unit_slots);
    return fits;
}
