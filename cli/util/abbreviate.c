#include "cli/util/abbreviate.h"

#include "cli/util/text.h"

#include <string.h>

/* Just past the bracket that closes the one at start, or NULL. */
static const char *past_group(const char *start, const char brackets[2])
{
    size_t depth = 0;

    for (const char *at = start; *at; at++) {
        depth += *at == brackets[0];
        if (*at == brackets[1] && --depth == 0)
            return at + 1;
    }
    return NULL;
}

/* Not so in "operator<<", in "a < b" or in "(anonymous namespace)". */
static bool opens_arguments(const GString *before, char bracket)
{
    if (before->len == 0 || g_str_has_suffix(before->str, "operator"))
        return false;
    return !strchr(bracket == '<' ? " <" : " :", before->str[before->len - 1]);
}

/* Replaces each argument list in these brackets that is longer than the filler. */
static char *replace_lists(const char *text, const char brackets[2], const char *filler)
{
    GString *result = g_string_new(NULL);
    bool balanced = true;

    while (*text) {
        bool opens = balanced && *text == brackets[0] && opens_arguments(result, *text);
        const char *end = opens ? past_group(text, brackets) : NULL;

        balanced &= !opens || end;
        if (end && (size_t)(end - text) > strlen(filler)) {
            g_string_append(result, filler);
            text = end;
        } else {
            g_string_append_c(result, *text++);
        }
    }
    return g_string_free(result, FALSE);
}

static char *without_middle_functions(const char *path, size_t width)
{
    static const char gap[] = PATH_SEPARATOR "...";
    g_auto(GStrv) names = g_strsplit(path, PATH_SEPARATOR, -1);
    guint last = g_strv_length(names) - 1, kept = 1;
    size_t tail_width = strlen(PATH_SEPARATOR) + text_width(names[last]);
    size_t used = text_width(names[0]) + strlen(gap);
    bool with_tail = last > 1 && used + tail_width <= width && tail_width <= width / 4;
    GString *result = g_string_new(names[0]);

    used += with_tail ? tail_width : 0;
    for (; kept < last && (used += strlen(PATH_SEPARATOR) + text_width(names[kept])) <= width; kept++)
        g_string_append_printf(result, PATH_SEPARATOR "%s", names[kept]);
    if (last > 0 && text_width(result->str) + strlen(gap) <= width)
        g_string_append(result, gap);
    if (with_tail)
        g_string_append_printf(result, PATH_SEPARATOR "%s", names[last]);
    return g_string_free(result, FALSE);
}

char *abbreviate(const char *text, size_t width)
{
    if (!*text || text_width(text) <= width)
        return g_strdup(text);

    g_autofree char *untemplated = replace_lists(text, "<>", "<...>");

    if (text_width(untemplated) <= width)
        return g_steal_pointer(&untemplated);

    g_autofree char *plain = replace_lists(untemplated, "()", "(...)");

    if (text_width(plain) <= width)
        return g_steal_pointer(&plain);

    g_autofree char *ends = without_middle_functions(plain, width);

    return text_shorten(ends, width);
}

char *bare_name(const char *name)
{
    g_autofree char *untemplated = replace_lists(name, "<>", "");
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
    return g_strdup(start);
}
