/* Chooses gcc's -finstrument-functions-exclude-* flags. gcc matches their items as substrings, so an item is
 * used only if every recorded function that it would hit is too short to time anyway. The C++ standard
 * library's headers go as a whole. */
#ifndef CLI_REPORT_EXCLUSION_H
#define CLI_REPORT_EXCLUSION_H

#include "cli/model/model.h"

typedef struct exclusion {
    GPtrArray *flags;       /* char *: whole arguments, unquoted */
    GHashTable *functions;  /* the set that they exclude */
    uint64_t saved_ns;      /* the cost of those functions' hooks */
    GPtrArray *unreachable; /* functions worth excluding that no item could single out */
} Exclusion;

struct exclusion *plan_exclusion(const struct profile *profile);
void exclusion_free(struct exclusion *exclusion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exclusion, exclusion_free)

#endif
