/* Folded stacks: a line for each context, with its path, a space and its self weight. */
#include "cli/export/export.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <string.h>

/* The format has no quoting. Besides a semicolon, a last word that is a number would change a line's meaning:
 * FlameGraph reads it as the first of two weights. */
static char *frame_name(const char *name)
{
    char *safe = g_strdelimit(text_for_terminal(name), ";", ':');
    char *space = strrchr(safe, ' ');

    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
    return safe;
}

static void write_path(FILE *stream, const struct context *context, const GPtrArray *names)
{
    g_autofree const char **path = g_new(const char *, context->depth + 2);

    path[context->depth + 1] = NULL;
    for (; context; context = context->parent)
        path[context->depth] = names->pdata[context->function->id];

    g_autofree char *line = g_strjoinv(";", (char **)path);

    fputs(line, stream);
}

bool export_folded(const struct export_request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    FOR_EACH (struct function, function, request->profile->functions)
        g_ptr_array_add(names, frame_name(function->name));
    FOR_EACH (struct context, context, request->profile->contexts) {
        uint64_t weight = request->metric->self(context);

        if (weight > 0) {
            write_path(request->stream, context, names);
            fprintf(request->stream, " %" PRIu64 "\n", weight);
        }
    }
    return true;
}
