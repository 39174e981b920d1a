/* The words of one line of a portable profile. After a word that is missing or malformed, wrong says what was
 * expected, and the values returned are harmless. */
#ifndef CLI_PGO_PROFILE_WORDS_H
#define CLI_PGO_PROFILE_WORDS_H

#include <stdbool.h>
#include <stdint.h>

struct words {
    char *at;          /* in a line that ends with a NUL, which is cut into words in place */
    const char *wrong; /* the first expectation that failed */
};

bool words_left(struct words *words);

/* Notes what was expected unless it holds, and returns whether it does. */
bool words_expect(struct words *words, bool holds, const char *what);

/* Skips the next character if it is this one. */
bool words_take(struct words *words, char character);

/* A word ends at the separator, which must follow it. A space stands for any blank or the end of the line. */
const char *words_text(struct words *words, char separator);
const char *words_name(struct words *words, char separator); /* interned */
int64_t words_integer(struct words *words, char separator, int64_t least, int64_t most);
uint64_t words_hash(struct words *words, uint64_t most);

#endif
