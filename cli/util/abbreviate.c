#include "cli/util/abbreviate.h"

#include "cli/util/text.h"

#include <string.h>

/* Just past the template arguments that open at start, or NULL. */
static const char *past_arguments(const char *start)
{
    size_t depth = 0;

    for (const char *at = start; *at; at++) {
        depth += *at == '<';
        if (*at == '>' && --depth == 0)
            return at + 1;
    }
    return NULL;
}

/* Replaces each list of template arguments that is longer than the filler. */
static char *replace_templates(const char *name, const char *filler)
{
    GString *result = g_string_new(NULL);
    bool balanced = true;

    while (*name) {
        bool opens = balanced && *name == '<' && !g_str_has_suffix(result->str, "operator") &&
                     !g_str_has_suffix(result->str, "operator<");
        const char *end = opens ? past_arguments(name) : NULL;

        balanced &= !opens || end;
        if (end && (size_t)(end - name) > strlen(filler)) {
            g_string_append(result, filler);
            name = end;
        } else {
            g_string_append_c(result, *name++);
        }
    }
    return g_string_free(result, FALSE);
}

char *bare_name(const char *name)
{
    g_autofree char *untemplated = replace_templates(name, "");
    char *parameters = strrchr(untemplated, ')');

    for (int depth = 0; parameters && parameters > untemplated; parameters--) {
        depth += (*parameters == ')') - (*parameters == '(');
        if (depth == 0) {
            *parameters = '\0';
            break;
        }
    }

    const char *start = untemplated, *operator_word = strstr(untemplated, "operator");
    int depth = 0;

    for (const char *at = untemplated; *at && at != operator_word; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ' ' && depth == 0)
            start = at + 1;
    }
    return g_strchomp(g_strdup(start));
}

/* A command line has brackets only inside quotes. */
static bool is_demangled(const char *text)
{
    return !strchr(text, '\'') && (g_str_has_suffix(text, ")") || g_str_has_suffix(text, ") const"));
}

static char *without_outer_scopes(const char *name, size_t width)
{
    const char *inner = name, *scope_end;

    while (text_width(inner) + (inner > name ? strlen("...") : 0) > width && *inner &&
           (scope_end = strstr(inner + 1, "::")))
        inner = scope_end;

    g_autofree char *shortest = g_strconcat(inner > name ? "..." : "", inner, NULL);

    return text_shorten(shortest, width);
}

static char *abbreviate_name(const char *name, size_t width)
{
    if (text_width(name) <= width || !is_demangled(name))
        return text_shorten(name, width);

    g_autofree char *untemplated = replace_templates(name, "<...>");
    g_autofree char *bare = bare_name(name);

    return text_width(untemplated) <= width ? g_steal_pointer(&untemplated)
                                            : without_outer_scopes(bare, width);
}

/* names has at least two elements. */
static char *join_ends(char **names, size_t width)
{
    static const char gap[] = PATH_SEPARATOR "...";
    guint last = g_strv_length(names) - 1;
    size_t tail_width = strlen(PATH_SEPARATOR) + text_width(names[last]);
    size_t used = text_width(names[0]) + strlen(gap);
    bool with_tail = last > 1 && used + tail_width <= width && tail_width <= width / 4;
    GString *result = g_string_new(names[0]);

    used += with_tail ? tail_width : 0;
    for (guint i = 1; i < last && (used += strlen(PATH_SEPARATOR) + text_width(names[i])) <= width; i++)
        g_string_append_printf(result, PATH_SEPARATOR "%s", names[i]);
    if (text_width(result->str) + strlen(gap) <= width)
        g_string_append(result, gap);
    if (with_tail)
        g_string_append_printf(result, PATH_SEPARATOR "%s", names[last]);
    return g_string_free(result, FALSE);
}

char *abbreviate(const char *text, size_t width)
{
    if (text_width(text) <= width || !strstr(text, PATH_SEPARATOR))
        return abbreviate_name(text, width);

    g_auto(GStrv) names = g_strsplit(text, PATH_SEPARATOR, -1);

    for (char **name = names; *name; name++) {
        g_autofree char *whole = *name;
        g_autofree char *bare = is_demangled(whole) ? bare_name(whole) : g_strdup(whole);

        *name = without_outer_scopes(bare, width);
    }

    g_autofree char *joined = g_strjoinv(PATH_SEPARATOR, names);

    return text_width(joined) <= width ? g_steal_pointer(&joined) : join_ends(names, width);
}
