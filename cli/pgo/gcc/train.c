/* `pgo train` for GCC. */
#include "cli/pgo/gcc/probe.h"
#include "cli/pgo/gcc/sidecar.h"
#include "cli/pgo/launch/launch.h"

#include <stdio.h>

static bool leave_source(char *const *job, GError **error)
{
    g_autofree char *stem = job_stem(job), *text = NULL;
    g_autofree char *notes_path = g_strconcat(stem, ".gcno", NULL),
                    *data_path = g_strconcat(stem, ".gcda", NULL);
    g_autofree char *sidecar_path = g_strconcat(stem, SIDECAR_SUFFIX, NULL);
    g_autoptr(GBytes) notes = read_whole_file(notes_path, error);

    /* The next run would add to the counts of the code that was just replaced. */
    remove(data_path);
    return notes && (text = probe_source(job, error)) && sidecar_write(sidecar_path, notes, text, error);
}

int gcc_train(const struct plan *plan)
{
    g_autoptr(GPtrArray) command = command_new(plan->words);

    command_add(command, "-fprofile-generate", NULL);
    if (plan->jobs->len > 0)
        add_notes_options(command, plan);
    if (plan->jobs->len > 0 && !command_find(plan->expanded, "-fprofile-update="))
        command_add(command, "-fprofile-update=prefer-atomic", NULL);

    /* libtool links C++ libraries so, with the libraries that an ordinary link had when it was configured. */
    if (plan->links && command_find(plan->expanded, "-nostdlib") && command_find(plan->expanded, "-shared"))
        command_add(command, "-lgcov", "-lc", NULL);

    int status = child_run(command);

    for (unsigned i = 0; status == 0 && i < plan->jobs->len; i++) {
        g_autoptr(GError) error = NULL;

        if (!leave_source(plan->jobs->pdata[i], &error))
            status = report_failure(error);
    }
    return status;
}
