/* Notices the constants that declarations outside functions define, so that a use of one hashes with its
 * value. It follows braces and parentheses and parses nothing: a mistake can only make more code count as
 * changed. */
#ifndef CLI_PGO_SOURCE_CONSTANTS_H
#define CLI_PGO_SOURCE_CONSTANTS_H

#include "cli/pgo/source/tokens.h"

#include <glib.h>
#include <stdint.h>

typedef struct constants Constants;

struct constants *constants_new(void);
void constants_free(struct constants *constants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Constants, constants_free)

/* Takes the next token of a translation unit and returns its hash. */
uint64_t constants_hash_token(struct constants *constants, const struct token *token);

#endif
