/* `pgo train` and `pgo apply` for Clang, which is trained by sampling an ordinary optimised build. */
#include "cli/pgo/launch/launch.h"
#include "cli/pgo/llvm/expanded.h"
#include "cli/pgo/llvm/probe.h"
#include "cli/pgo/llvm/remap.h"
#include "cli/pgo/llvm/text.h"
#include "cli/util/output.h"
#include "cli/util/text.h"

#define SAMPLES_NAME "samples.prof"

/* A command that also links keeps its objects in a temporary directory, so the program stands in for them. */
static char *listings_path(const struct plan *plan, char *const *job)
{
    const char *output =
        plan->links ? command_value(plan->expanded, "-o", "a.out") : command_value(job, "-o", "-");

    if (!g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return g_strconcat(output, plan->links ? "-" : "",
                       plan->links ? command_value(job, "-main-file-name", "") : "", LISTINGS_SUFFIX, NULL);
}

/* Writes into the debugging information how the paths of all the command's listings start. */
static void mark_listings(const struct plan *plan, GPtrArray *command)
{
    const char *output = plan->links ? command_value(plan->expanded, "-o", "a.out")
                                     : command_value(plan->jobs->pdata[0], "-o", "-");
    g_autofree char *here = g_get_current_dir();

    command_add(command, "-Xclang", "-dwarf-debug-flags", "-Xclang", NULL);
    if (plan->links || plan->jobs->len == 1)
        command_add_printf(command, LISTINGS_MARK "%s/%s%s", g_path_is_absolute(output) ? "" : here, output,
                           plan->links ? "-" : LISTINGS_SUFFIX);
    else
        command_add_printf(command, LISTINGS_MARK "%s/", here);
}

static bool leave_listings(const struct plan *plan, char *const *job, GError **error)
{
    g_autofree char *path = listings_path(plan, job);
    g_autoptr(Portable) today = portable_new();
    g_autoptr(Output) output = NULL;

    if (!path)
        return true;
    if (!probe_listings(job, today->samples, error) || !(output = output_open(path, error)))
        return false;
    portable_write(today, output->stream);
    return output_commit(output, error);
}

int clang_train(const struct plan *plan)
{
    g_autoptr(GPtrArray) command = command_new(plan->words);

    if (plan->jobs->len > 0) {
        if (!command_find(plan->jobs->pdata[0], "-debug-info-kind="))
            command_add(command, "-gline-tables-only", NULL);
        command_add(command, "-fdebug-info-for-profiling", NULL);
        mark_listings(plan, command);
    }

    int status = child_run(command);

    for (unsigned i = 0; status == 0 && i < plan->jobs->len; i++) {
        g_autoptr(GError) error = NULL;

        if (!leave_listings(plan, plan->jobs->pdata[i], &error))
            status = report_failure(error);
    }
    return status;
}

static bool write_samples(const struct samples *samples, GError **error)
{
    g_autoptr(Output) output = output_open(scratch_path(SAMPLES_NAME), error);

    if (!output)
        return false;
    llvm_write_samples(samples, output->stream);
    return output_commit(output, error);
}

bool clang_apply(const struct plan *plan, const struct portable *profile, GPtrArray *command, GError **error)
{
    g_autoptr(Samples) today = samples_new();

    if (profile->samples->counts->len == 0)
        return fail(error, "it holds counters for GCC and no samples for Clang");
    FOR_EACH (char *, job, plan->jobs)
        if (!probe_listings(job, today, error))
            return false;

    g_autoptr(Remapping) remapping = remapping_new(profile->samples, today);
    g_autoptr(Samples) moved = remapping_apply(remapping);

    if (moved->counts->len == 0)
        return true;

    const char *directory = launch_stable_directory(error);

    if (!directory || !write_samples(moved, error))
        return false;
    command_add_printf(command, "-fprofile-sample-use=%s/" SAMPLES_NAME, directory);
    return true;
}
