/* Splits C and C++ text into tokens, as far as hashing needs: an operator is a token for each character. */
#ifndef CLI_PGO_SOURCE_TOKENS_H
#define CLI_PGO_SOURCE_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

struct token {
    const char *text;
    size_t length;
    unsigned line;
    bool starts_line;
};

struct scanner {
    const char *at; /* in a text that ends with a NUL */
    unsigned line;
    bool inside_line;
};

/* False at the end of the text. */
bool scanner_next(struct scanner *scanner, struct token *token);

bool token_is(const struct token *token, const char *text);
bool token_is_name(const struct token *token);

#endif
