/* Finds the range of addresses that holds a given one. */
#ifndef CLI_SYMBOLS_SPANS_H
#define CLI_SYMBOLS_SPANS_H

#include <glib.h>
#include <stdint.h>

struct span {
    uint64_t start, end; /* end is excluded */
    void *item;
    uint64_t reach; /* the greatest end so far, in sorted order */
};

GArray *spans_new(void);
void spans_add(GArray *spans, uint64_t start, uint64_t end, void *item);

/* Call it between the last addition and the first search. */
void spans_sort(GArray *spans);

/* Of the spans that hold address, the one that starts last; of those, the one added last. NULL if none. */
const struct span *spans_find(const GArray *spans, uint64_t address);

#endif
