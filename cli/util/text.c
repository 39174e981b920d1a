#include "cli/util/text.h"

#include <fnmatch.h>
#include <string.h>

static bool disturbs_terminal(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);

    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static bool is_forbidden_in_xml(gunichar character)
{
    return character == 0xfffe || character == 0xffff;
}

char *text_for_terminal(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1), *end = valid;

    for (const char *at = valid; *at;) {
        gunichar character = g_utf8_get_char(at);

        at = g_utf8_next_char(at);
        end += g_unichar_to_utf8(
            disturbs_terminal(character) || is_forbidden_in_xml(character) ? '?' : character, end);
    }
    *end = '\0';
    return valid;
}

static size_t first_character_width(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;

    gunichar character = g_utf8_get_char(text);

    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;

    for (; *text; text = g_utf8_next_char(text))
        width += first_character_width(text);
    return width;
}

char *text_shorten(const char *text, size_t width)
{
    static const char dots[] = "...";
    size_t left = text_width(text);

    if (left <= MAX(width, strlen(dots)))
        return g_strdup(text);

    size_t room = MAX(width, strlen(dots)) - strlen(dots), tail_width = room / 3, used = 0;
    const char *head_end = text;

    for (; used + first_character_width(head_end) <= room - tail_width; head_end = g_utf8_next_char(head_end))
        used += first_character_width(head_end);

    const char *tail = head_end;

    for (left -= used; left > tail_width; tail = g_utf8_next_char(tail))
        left -= first_character_width(tail);
    return g_strdup_printf("%.*s%s%s", (int)(head_end - text), text, dots, tail);
}

void text_write_csv(FILE *stream, const char *text)
{
    g_autofree char *safe = text_for_terminal(text);
    bool quoted = strpbrk(safe, "\",;") != NULL;
    char first = safe[strspn(safe, " ")];

    if (quoted)
        putc('"', stream);
    if (first && strchr("=+-@", first))
        putc('\'', stream);
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            putc('"', stream);
        putc(*at, stream);
    }
    if (quoted)
        putc('"', stream);
}

char *text_for_shell(const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_")];

    return plain ? g_strdup(word) : g_shell_quote(word);
}

char *text_command_line(const char *const *words)
{
    GString *line = g_string_new(NULL);

    for (; *words; words++) {
        g_autofree char *word = text_for_shell(*words);

        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

bool text_matches(const char *pattern, const char *text)
{
    return strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *text_plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
