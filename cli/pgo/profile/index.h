/* Finds saved functions by name, and the saved unit that a translation unit used to be. */
#ifndef CLI_PGO_PROFILE_INDEX_H
#define CLI_PGO_PROFILE_INDEX_H

#include "cli/pgo/profile/unit.h"

struct index_entry {
    struct pgo_unit *unit;
    struct routine *routine;
    unsigned unit_number;
};

typedef struct unit_index UnitIndex;

/* The units must outlive the index. */
struct unit_index *unit_index_new(GPtrArray *units);
void unit_index_free(struct unit_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UnitIndex, unit_index_free)

/* struct index_entry, or NULL. */
GPtrArray *unit_index_find(const struct unit_index *index, const char *name);

/* The unit that shares the most functions with this one, and the heaviest of those; NULL if none shares a
 * name. *same_count is how many of the shared functions have the same code. */
struct pgo_unit *unit_index_home(const struct unit_index *index, const struct pgo_unit *unit,
                                 unsigned *same_count);

#endif
