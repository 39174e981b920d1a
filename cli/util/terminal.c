#include "cli/util/terminal.h"

#include "cli/util/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 24, UNBOUNDED_PARAGRAPH_WIDTH = 110, PARAGRAPH_INDENT = 2 };

struct terminal terminal_of(FILE *stream)
{
    struct terminal terminal = {.stream = stream, .unicode = g_get_charset(NULL)};
    struct winsize size;

    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0) {
        const char *no_colour = g_getenv("NO_COLOR");

        terminal.width = size.ws_col ? size.ws_col : USUAL_WIDTH;
        terminal.height = size.ws_row ? size.ws_row : USUAL_HEIGHT;
        terminal.colour = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    }
    return terminal;
}

void terminal_write(const struct terminal *terminal, enum style style, const char *text)
{
    static const int codes[] = {[STYLE_BOLD] = 1,    [STYLE_DIM] = 2,    [STYLE_RED] = 31,
                                [STYLE_YELLOW] = 33, [STYLE_GREEN] = 32, [STYLE_CYAN] = 36};

    if (terminal->colour && style != STYLE_PLAIN && *text)
        fprintf(terminal->stream, "\033[%dm%s\033[0m", codes[style], text);
    else
        fputs(text, terminal->stream);
}

static void write_wrapped(const struct terminal *terminal, enum style style, const char *text, size_t column,
                          int indent)
{
    g_autofree char *safe = text_for_terminal(text);
    g_auto(GStrv) words = g_strsplit(safe, " ", -1);
    g_autoptr(GString) lines = g_string_new(NULL);
    size_t limit = terminal->width ? terminal->width : UNBOUNDED_PARAGRAPH_WIDTH;

    for (char **word = words; *word; word++) {
        size_t width = text_width(*word);

        if (word != words && column + 1 + width > limit) {
            g_string_append_printf(lines, "\n%*s", indent, "");
            column = indent;
        } else if (word != words) {
            g_string_append_c(lines, ' ');
            column++;
        }
        g_string_append(lines, *word);
        column += width;
    }
    terminal_write(terminal, style, lines->str);
    putc('\n', terminal->stream);
}

void terminal_paragraph(const struct terminal *terminal, enum style style, const char *text)
{
    write_wrapped(terminal, style, text, 0, PARAGRAPH_INDENT);
}

void terminal_labelled(const struct terminal *terminal, const char *label, const char *text)
{
    terminal_write(terminal, STYLE_DIM, label);
    write_wrapped(terminal, STYLE_PLAIN, text, text_width(label), (int)text_width(label));
}
