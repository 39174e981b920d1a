#include "cli/pgo/profile/words.h"

#include <glib.h>
#include <string.h>

bool words_left(struct words *words)
{
    while (g_ascii_isspace(*words->at))
        words->at++;
    return *words->at && !words->wrong;
}

bool words_expect(struct words *words, bool holds, const char *what)
{
    if (!holds && !words->wrong)
        words->wrong = what;
    return holds;
}

bool words_take(struct words *words, char character)
{
    if (!words_left(words) || *words->at != character)
        return false;
    words->at++;
    return true;
}

const char *words_text(struct words *words, char separator)
{
    if (!words_expect(words, words_left(words), "more on the line"))
        return "";

    char *start = words->at, *end = start;

    while (*end && *end != separator && !g_ascii_isspace(*end))
        end++;
    words_expect(words, separator == ' ' || *end == separator,
                 separator == '=' ? "a pair with '='" : "a pair with '.'");
    words->at = end + (*end != '\0');
    *end = '\0';
    return start;
}

const char *words_name(struct words *words, char separator)
{
    g_autofree char *name = g_uri_unescape_string(words_text(words, separator), NULL);

    return g_intern_string(words_expect(words, name && *name, "a name") ? name : "?");
}

int64_t words_integer(struct words *words, char separator, int64_t least, int64_t most)
{
    gint64 number = least;

    words_expect(words,
                 g_ascii_string_to_signed(words_text(words, separator), 10, least, most, &number, NULL),
                 "a whole number within its range");
    return number;
}

uint64_t words_hash(struct words *words, uint64_t most)
{
    guint64 hash = 0;

    words_expect(words, g_ascii_string_to_unsigned(words_text(words, ' '), 16, 0, most, &hash, NULL),
                 "a hash in hexadecimal");
    return hash;
}
