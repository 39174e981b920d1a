/* GCC's counters for one translation unit, free of paths and line numbers. Names are interned strings, so
 * they compare as pointers. */
#ifndef CLI_PGO_PROFILE_UNIT_H
#define CLI_PGO_PROFILE_UNIT_H

#include "cli/model/model.h"
#include "cli/pgo/profile/graph.h"

/* GCC's value profiles, in the order of its counter tags. */
enum site_kind {
    SITE_INTERVAL,
    SITE_POWER_OF_TWO,
    SITE_COMMON_VALUES,
    SITE_CALL_TARGETS,
    SITE_AVERAGE,
    SITE_ALIGNMENT,
    SITE_FIRST_RUN,
    SITE_KINDS
};

enum { SITE_MAX_COUNTERS = 4, SITE_MAX_VALUES = 32, SITE_LAST_FIRST_RUN = INT32_MAX / 2 - 1 };

extern const struct site_layout {
    const char *keyword; /* in the text form */
    unsigned counters;
    bool has_values; /* the counters are followed by a list of values */
} site_layouts[SITE_KINDS];

struct site_value {
    int64_t number;
    const char *target; /* for a call: the callee, in place of the number */
    bool elsewhere;     /* the callee is in another unit */
    int64_t count;
};

/* What was seen at one division, string operation or indirect call. */
struct site {
    enum site_kind kind;
    int64_t counters[SITE_MAX_COUNTERS];
    GArray *values; /* struct site_value, the commonest first */
};

struct routine {
    const char *name;
    uint64_t content;   /* a hash of its tokens */
    uint32_t inlined;   /* a hash of the lines that its blocks have from other functions */
    struct graph graph; /* in a saved profile, empty if it never ran */
    GPtrArray *sites;   /* struct site, by kind and then in GCC's order */

    /* How GCC knows it in this build; never saved. */
    uint32_t ident, line_checksum, graph_checksum;
};

typedef struct pgo_unit {
    int64_t runs;
    int64_t peak;        /* the sum of each run's largest counter, by which GCC judges what is hot */
    GPtrArray *routines; /* struct routine */
} PgoUnit;

struct pgo_unit *unit_new(void);
void unit_free(struct pgo_unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PgoUnit, unit_free)

struct routine *unit_add_routine(struct pgo_unit *unit, const char *name);
struct site *routine_add_site(struct routine *routine, enum site_kind kind);

/* Whether the counters of one mean the same in the other: same tokens and, if both have one, same graph. */
bool routine_same_code(const struct routine *left, const struct routine *right);

/* Brings the unit to the one form that is saved: sorted, with no graph for what never ran, and with nothing
 * that depends on where the program was loaded. */
void unit_normalise(struct pgo_unit *unit);

/* Orders normalised units by their functions' code, ignoring counts. */
int unit_compare(const struct pgo_unit *left, const struct pgo_unit *right);

/* Both return false if a count would pass GRAPH_MAX_COUNT. unit_absorb takes normalised units and empties
 * from. */
bool unit_scale(struct pgo_unit *unit, int64_t weight);
bool unit_absorb(struct pgo_unit *into, struct pgo_unit *from);

#endif
