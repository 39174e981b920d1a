/* Keeps bytes from the traced program (names, paths, arguments) plain text wherever they are written.
 * Results of type char * are freed with g_free. */
#ifndef CLI_UTIL_TEXT_H
#define CLI_UTIL_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Valid UTF-8 on one line: invalid bytes become U+FFFD, and control characters, newlines and changes of
 * writing direction among them, become '?'. */
char *text_for_terminal(const char *text);

/* The terminal columns that valid UTF-8 takes. */
size_t text_width(const char *text);

/* Valid UTF-8, with its middle replaced by "..." if it is wider than width. */
char *text_shorten(const char *text, size_t width);

/* Writes one RFC 4180 field. An apostrophe goes before what a spreadsheet would run as a formula. */
void text_write_csv(FILE *stream, const char *text);

/* The word as a shell needs it: in quotes, unless it is safe without. */
char *text_for_shell(const char *word);

/* The words of a NULL-terminated list as a shell command. */
char *text_command_line(const char *const *words);

/* Whether text equals pattern or matches it as a shell glob. */
bool text_matches(const char *pattern, const char *text);

/* What follows the last slash. It points into path. */
const char *text_base_name(const char *path);

/* "s", unless count is 1. */
const char *text_plural(guint64 count);

#endif
