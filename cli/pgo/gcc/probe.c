#include "cli/pgo/gcc/probe.h"

#include "cli/pgo/gcc/notes.h"

#include <string.h>

/* GCC closes the notes before the pass "profile_estimate", a seventh of the way through a compilation. A dump
 * file that cannot be opened ends it there. */
#define STOP_PATH "/dev/null/limbtrace-stop"

char *job_stem(char *const *job)
{
    const char *base = command_value(job, "-dumpbase", ""), *suffix = command_value(job, "-dumpbase-ext", "");
    const size_t length = strlen(base) - (g_str_has_suffix(base, suffix) ? strlen(suffix) : 0);

    return g_strdup_printf("%s%.*s", strchr(base, '/') ? "" : command_value(job, "-dumpdir", ""), (int)length,
                           base);
}

void add_notes_options(GPtrArray *command, const struct plan *plan)
{
    command_add(command, "-ftest-coverage", "-fno-profile-abs-path", NULL);

    /* Debugging statements would add their lines to the blocks. */
    command_add(command, "-fno-var-tracking-assignments", "-gno-statement-frontiers", NULL);

    /* Overrides -ffile-prefix-map, so that the notes name files as the preprocessor does. */
    if (plan->major_version >= 12)
        command_add(command, "-fprofile-prefix-map==", NULL);
}

GBytes *read_whole_file(const char *path, GError **error)
{
    char *contents;
    gsize length;

    return g_file_get_contents(path, &contents, &length, error) ? g_bytes_new_take(contents, length) : NULL;
}

char *probe_source(char *const *job, GError **error)
{
    g_autoptr(GPtrArray) command = job_without_outputs(job);

    command_add(command, "-g0", "-ftrack-macro-expansion=0", NULL);
    return job_preprocess(job, command, error);
}

/* Reading a profile costs less than instrumenting, but only instrumenting gives notes for the thunks of C++.
 */
static const char *cheapest_mode(char *const *job)
{
    return g_str_has_suffix(job[0], "cc1plus") ? "-fprofile-generate" : "-fprofile-use";
}

struct pgo_unit *probe_unit(const struct plan *plan, char *const *job, struct gcov_header *header,
                            GError **error)
{
    const char *notes_path = scratch_path("probe.gcno");
    g_autoptr(GPtrArray) command = job_without_outputs(job);
    g_autofree char *messages = NULL, *text = probe_source(job, error);

    if (!text)
        return NULL;
    add_notes_options(command, plan);
    command_add_printf(command, "-fprofile-note=%s", notes_path);
    command_add_printf(command, "-fprofile-dir=%s", scratch_path("unused"));
    command_add(command, cheapest_mode(job), "-w", "-g0", "-Wfatal-errors", "-fipa-profile",
                "-fdump-ipa-profile_estimate=" STOP_PATH, "-fno-lto", "-o", "/dev/null", NULL);
    if (child_ask(command, &messages) != 0 && !strstr(messages, STOP_PATH)) {
        job_failed(job, messages, error);
        return NULL;
    }

    g_autoptr(GBytes) notes = read_whole_file(notes_path, error);
    g_autoptr(Source) source = source_new();

    source_add(source, "", text);
    return notes ? notes_parse(notes_path, notes, source, header, error) : NULL;
}
