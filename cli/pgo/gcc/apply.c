/* `pgo apply` for GCC: writes, for each job, the data file that a training run of today's source would have
 * left. */
#include "cli/pgo/fit/fit.h"
#include "cli/pgo/gcc/data.h"
#include "cli/pgo/gcc/probe.h"
#include "cli/pgo/launch/launch.h"

#include <string.h>

/* The name that GCC looks for under -fprofile-use=DIRECTORY. It keeps an absolute stem. It spells a relative
 * one after base, with "#" for "/" and "^" for "..". */
static char *data_name(const char *stem, const char *base)
{
    if (g_path_is_absolute(stem))
        return g_strconcat(stem, ".gcda", NULL);

    g_autofree char *path = base ? g_strconcat(base, "/", stem, NULL) : g_strdup(stem);
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);

    for (char **part = parts; *part; part++)
        if (strcmp(*part, "..") == 0)
            g_strlcpy(*part, "^", sizeof "^");

    g_autofree char *joined = g_strjoinv("#", parts);

    return g_strconcat(joined, ".gcda", NULL);
}

static bool names_fit(const struct plan *plan, const char *base)
{
    FOR_EACH (char *, job, plan->jobs) {
        g_autofree char *stem = job_stem(job), *name = data_name(stem, base);

        if (!g_path_is_absolute(name) && strlen(name) > NAME_MAX)
            return false;
    }
    return true;
}

static bool has_counts(const struct pgo_unit *unit)
{
    FOR_EACH (struct routine, routine, unit->routines)
        if (routine->graph.block_count > 0)
            return true;
    return false;
}

static bool write_data(const char *name, const struct pgo_unit *unit, struct gcov_header header,
                       GError **error)
{
    g_autoptr(GByteArray) data = data_format(unit, header);
    g_autofree char *directory = g_path_get_dirname(scratch_path(name));

    g_mkdir_with_parents(directory, 0700);
    return g_file_set_contents_full(scratch_path(name), (const char *)data->data, data->len,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

bool gcc_apply(const struct plan *plan, const struct portable *profile, GPtrArray *command, GError **error)
{
    g_autoptr(UnitIndex) index = unit_index_new(profile->units);
    g_autofree char *base = g_get_current_dir();
    const bool is_deep = !names_fit(plan, base);
    bool applies = false;

    if (profile->units->len == 0)
        return fail(error, "it holds samples for Clang and no counters for GCC");
    FOR_EACH (char *, job, plan->jobs) {
        struct gcov_header header;
        g_autoptr(PgoUnit) unit = probe_unit(plan, job, &header, error);
        g_autofree char *stem = job_stem(job), *name = data_name(stem, is_deep ? NULL : base);

        if (!unit)
            return false;
        g_array_unref(fit_unit(index, unit));
        if (has_counts(unit) && !write_data(name, unit, header, error))
            return false;
        applies |= has_counts(unit);
    }
    if (!applies)
        return true;

    const char *directory = launch_stable_directory(error);

    if (!directory)
        return false;
    command_add_printf(command, "-fprofile-use=%s", directory);
    if (is_deep)
        command_add_printf(command, "-fprofile-prefix-path=%s", base);

    /* Only -fprofile-correction keeps GCC quiet about a call from a function with counts to one that never
     * ran. */
    command_add(command, "-fprofile-correction", "-Wno-missing-profile", "-Wno-coverage-mismatch", NULL);
    return true;
}
