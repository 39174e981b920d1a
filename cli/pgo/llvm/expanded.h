/* Listings in which a line counts together with what the preprocessor makes of it, so that a changed macro
 * changes the lines that use it. A launcher makes one beside each listing of the text as written, and names
 * it after that one. A recording leads only to the written text, and finds the other by that name. */
#ifndef CLI_PGO_LLVM_EXPANDED_H
#define CLI_PGO_LLVM_EXPANDED_H

#include "cli/pgo/profile/samples.h"
#include "cli/pgo/source/source.h"

/* In a training build's debugging information, this precedes the start of the paths of its listings. */
#define LISTINGS_MARK "limbtrace-listings="

/* Adds the expanded form of written, which starts at this line of a file. */
void expanded_add(struct samples *samples, const struct listing *written, const struct source *preprocessed,
                  const char *path, unsigned line);

/* The name of the expanded form of a listing, interned. */
const char *expanded_name(const struct listing *written);

/* The function that a listing of either kind is of, interned. */
const char *listed_function(const struct listing *listing);

#endif
