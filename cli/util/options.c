#include "cli/util/options.h"

#include <glib.h>
#include <math.h>
#include <string.h>

double option_percent(struct argp_state *state, const char *option, const char *text)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);

    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0)
        argp_error(state, "%s takes a percentage such as 5 or 0.5, not '%s'", option, text);
    return percent;
}

double option_real(struct argp_state *state, const char *option, const char *text, double least, double most)
{
    char *end;
    double number = g_ascii_strtod(text, &end);

    if (end == text || *end || !(number >= least && number <= most))
        argp_error(state, "%s takes a number from %g to %g, not '%s'", option, least, most, text);
    return number;
}

unsigned option_count(struct argp_state *state, const char *option, const char *text)
{
    guint64 count = 0;

    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &count, NULL))
        argp_error(state, "%s takes a whole number, not '%s'", option, text);
    return (unsigned)count;
}

int option_choice(struct argp_state *state, const char *option, const char *words, const char *argument)
{
    g_auto(GStrv) choices = g_strsplit(words, ", ", -1);

    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], argument) == 0)
            return i;
    argp_error(state, "--%s takes one of %s, not '%s'", option, words, argument);
    return 0;
}
