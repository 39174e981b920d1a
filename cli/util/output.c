#include "cli/util/output.h"

#include "cli/util/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, GError **error)
{
    return fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static FILE *open_beside(struct output *output, const struct stat *existing)
{
    g_autofree char *directory = g_path_get_dirname(output->path);
    g_autofree char *path = g_build_filename(directory, ".limbtrace-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);

    if (descriptor < 0)
        return NULL;
    if (existing)
        fchmod(descriptor, existing->st_mode & ACCESSPERMS);
    output->temporary_path = g_steal_pointer(&path);
    return fdopen(descriptor, "w");
}

struct output *output_open(const char *path, GError **error)
{
    g_autoptr(Output) output = g_new0(struct output, 1);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    char *target = realpath(path, NULL);

    output->path = g_strdup(target ? target : path);
    free(target);
    if (strcmp(path, "-") == 0)
        output->stream = stdout;
    else if (exists && !S_ISREG(status.st_mode))
        output->stream = fopen(path, "we");
    else
        output->stream = open_beside(output, exists ? &status : NULL);
    if (!output->stream) {
        cannot_write(path, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

bool output_commit(struct output *output, GError **error)
{
    FILE *stream = g_steal_pointer(&output->stream);

    if (stream == stdout)
        return true; /* main checks it */

    bool written = !ferror(stream);

    if (fclose(stream) != 0 || !written)
        return cannot_write(output->path, error);
    if (output->temporary_path && rename(output->temporary_path, output->path) != 0)
        return cannot_write(output->path, error);
    g_clear_pointer(&output->temporary_path, g_free);
    return true;
}

void output_free(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary_path)
        unlink(output->temporary_path);
    g_free(output->temporary_path);
    g_free(output->path);
    g_free(output);
}
