/* What GMP's mpn functions do, as far as --sizes needs to know. */
#ifndef CLI_REPORT_ALGORITHMS_H
#define CLI_REPORT_ALGORITHMS_H

#include <stdbool.h>

struct algorithm {
    const char *pattern;   /* of function names */
    const char *operation; /* NULL for a function that only chooses among algorithms */
    const char *name;
    bool by_products; /* its work is measured in limb products, not limbs */
};

/* NULL for a function that passes over its limbs once, or is not known. variant may be NULL. */
const struct algorithm *algorithm_of(const char *function_name, const char *variant);

#endif
