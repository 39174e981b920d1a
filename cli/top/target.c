#include "cli/top/target.h"

#include "cli/read/runs.h"
#include "cli/util/error.h"

#include <errno.h>
#include <signal.h>

static char *mapped_process_file(guint64 pid)
{
    g_autofree char *directory = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/map_files", pid);
    g_autoptr(GPtrArray) links = run_paths(directory, "");

    FOR_EACH (char, link, links) {
        g_autofree char *path = g_file_read_link(link, NULL);

        if (path && g_str_has_suffix(path, PROCESS_FILE_SUFFIX))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *descendants_process_file(guint64 pid)
{
    g_autofree char *directory = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/task", pid);
    g_autoptr(GPtrArray) threads = run_paths(directory, "");
    char *found = NULL;

    FOR_EACH (char, thread, threads) {
        g_autofree char *list_path = g_build_filename(thread, "children", NULL), *list = NULL;
        guint64 child;

        g_file_get_contents(list_path, &list, NULL, NULL);
        for (char *at = list; at && !found && (child = g_ascii_strtoull(at, &at, 10));) {
            found = mapped_process_file(child);
            found = found ? found : descendants_process_file(child);
        }
    }
    return found;
}

char *recording_of_process(unsigned pid, GError **error)
{
    if (kill((pid_t)pid, 0) != 0) {
        fail(error, "cannot reach process %u: %s\n  Give the id of a running process of yours, or a profile.",
             pid, g_strerror(errno));
        return NULL;
    }

    char *own = mapped_process_file(pid);
    g_autofree char *descendants = own ? NULL : descendants_process_file(pid);

    if (!own && !descendants)
        fail(error,
             "process %u is not recording, nor is any of its children\n"
             "  Start it with limbtrace record, or link it with -ltrace. If it starts paused, set "
             "LIMBTRACE_OUT.",
             pid);
    return descendants ? g_path_get_dirname(descendants) : own;
}
