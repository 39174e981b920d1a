/* One function's calls by operand size, over all its contexts. */
#ifndef CLI_REPORT_SPECTRUM_H
#define CLI_REPORT_SPECTRUM_H

#include "cli/report/algorithms.h"
#include "cli/report/report.h"

/* The calls with a range of sizes. */
struct band {
    uint64_t least[2], most[2];
    uint64_t calls, total_ns;
    double work; /* limbs or limb products */
};

typedef struct {
    const struct function *function;
    const struct algorithm *algorithm;
    bool by_products;
    GArray *bands; /* by rising size */
    struct band whole;
} Spectrum;

/* A band for each size, except that text groups many sizes unless --name asks for the function. */
Spectrum *spectrum_of(const struct report *report, const struct function *function);
void free_spectrum(gpointer spectrum);

gint smaller_band_first(gconstpointer one, gconstpointer other);

#endif
