/* Picks the lines of source that the HTML report carries: those of the recorded functions, and no others. */
#include "cli/export/html_data.h"

#include "cli/analysis/lines.h"
#include "cli/util/source_file.h"

#include <string.h>

enum { MOST_LINES = 3000, MOST_LINES_TO_END = 200, MOST_LINE_BYTES = 400 };

static size_t indentation(const char *line)
{
    return strspn(line, " \t");
}

/* Whether line ends a function in C, C++ or Fortran whose first line is opening. */
static bool closes(const char *line, const char *opening)
{
    const char *word = line + indentation(line);

    return indentation(line) <= indentation(opening) &&
           (*word == '}' || g_ascii_strncasecmp(word, "end ", 4) == 0);
}

/* Debug information does not say where a function ends. It is taken to be the first line that looks like an
 * end, at or after the last line that is known to be the function's. */
static unsigned last_line(const struct source_file *file, unsigned first, unsigned last_known)
{
    const char *opening = file->lines->pdata[first - 1];
    unsigned line = CLAMP(last_known, first, MIN(file->lines->len, first + MOST_LINES));
    unsigned limit = MIN(file->lines->len, line + MOST_LINES_TO_END);

    if (line == first && g_str_has_suffix(opening, "}"))
        return first;
    while (line < limit && !closes(file->lines->pdata[line - 1], opening))
        line++;
    return line;
}

static void write_line_costs(struct json *json, const GArray *costs)
{
    json_begin_object(json, "self_ns");
    for (guint i = 0; i < costs->len; i++) {
        const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
        g_autofree char *key = g_strdup_printf("%u", cost->line);

        json_uint(json, key, cost->cost);
    }
    json_end_object(json);
}

static void write_excerpt(struct json *json, const struct source_file *file, const struct function *function,
                          unsigned last_known, const GArray *costs, uint64_t recorded_ns)
{
    if (costs)
        last_known = MAX(last_known, g_array_index(costs, struct line_cost, costs->len - 1).line);

    g_autofree char *key = g_strdup_printf("%u", function->id);
    unsigned first = function->source.line, last = last_line(file, first, last_known);

    json_begin_object(json, key);
    json_uint(json, "first_line", first);
    json_bool(json, "changed", file->modified_ns > recorded_ns);
    if (costs)
        write_line_costs(json, costs);
    json_begin_array(json, "text");
    for (unsigned line = first; line <= last; line++) {
        g_autofree char *text = g_strndup(file->lines->pdata[line - 1], MOST_LINE_BYTES);

        json_string(json, NULL, text);
    }
    json_end_array(json);
    json_end_object(json);
}

/* By function id: the last line of its file on which it is known to have run. */
static unsigned *last_known_lines(const struct profile *profile)
{
    unsigned *lines = g_new0(unsigned, profile->functions->len);

    FOR_EACH (struct context, context, profile->contexts) {
        FOR_EACH (struct call_site, site, context->sites) {
            const struct function *caller = site->caller ? site->caller->function : NULL;

            if (caller && !site->via && !site->by_signal && site->source.file == caller->source.file)
                lines[caller->id] = MAX(lines[caller->id], site->source.line);
        }
    }
    return lines;
}

static gint by_file(gconstpointer one, gconstpointer other)
{
    return g_strcmp0((*(struct function *const *)one)->source.file,
                     (*(struct function *const *)other)->source.file);
}

void html_write_excerpts(struct json *json, const struct profile *profile)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autofree unsigned *last_known = last_known_lines(profile);
    g_autoptr(GPtrArray) costs = line_costs(profile, &metrics[METRIC_TIME]);
    struct source_file file = {0};
    const char *open_path = NULL;
    uint64_t recorded_ns = UINT64_MAX;

    FOR_EACH (struct process, process, profile->processes)
        recorded_ns = MIN(recorded_ns, process->start_realtime_ns);
    FOR_EACH (struct function, function, profile->functions)
        if (function->source.file && function->source.line)
            g_ptr_array_add(functions, function);
    g_ptr_array_sort(functions, by_file);
    json_begin_object(json, "excerpts");
    FOR_EACH (struct function, function, functions) {
        if (!file.lines || function->source.file != open_path) {
            close_source(&file);
            file = open_source(open_path = function->source.file);
        }
        if (function->source.line <= file.lines->len)
            write_excerpt(json, &file, function, last_known[function->id], costs->pdata[function->id],
                          recorded_ns);
    }
    json_end_object(json);
    close_source(&file);
}
