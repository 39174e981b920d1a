/* What the reader of a text stream can be shown. */
#ifndef CLI_UTIL_TERMINAL_H
#define CLI_UTIL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_CYAN };

struct terminal {
    FILE *stream;
    size_t width, height; /* 0 for a file or pipe, where nothing is cut short */
    bool colour;          /* on a terminal, unless NO_COLOR is set or TERM is dumb */
    bool unicode;         /* the locale is UTF-8, so lines and bars may be drawn with it */
};

struct terminal terminal_of(FILE *stream);

/* Writes text that has already been made safe. */
void terminal_write(const struct terminal *terminal, enum style style, const char *text);

/* Writes any text as a paragraph, broken at spaces to the terminal's width. Later lines are indented. */
void terminal_paragraph(const struct terminal *terminal, enum style style, const char *text);

/* The same after a label, with every line indented to the label's width. */
void terminal_labelled(const struct terminal *terminal, const char *label, const char *text);

#endif
