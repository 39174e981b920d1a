#include "cli/pgo/gcc/probe.h"

#include "cli/pgo/gcc/notes.h"

#include <stdio.h>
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
    command_add(command, "-fprofile-generate", "-ftest-coverage", "-fno-profile-abs-path", NULL);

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
    static const char *const pinned[] = {"__LINE__=1",         "__FILE__=\"\"",     "__FILE_NAME__=\"\"",
                                         "__BASE_FILE__=\"\"", "__COUNTER__=1",     "__DATE__=\"\"",
                                         "__TIME__=\"\"",      "__TIMESTAMP__=\"\""};
    const char *output = scratch_path("source.i");
    g_autoptr(GPtrArray) command = job_without_outputs(job);
    g_autofree char *messages = NULL;
    char *text = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(pinned); i++)
        command_add(command, "-D", pinned[i], NULL);
    command_add(command, "-E", "-w", "-g0", "-ftrack-macro-expansion=0", "-o", output, NULL);
    if (child_ask(command, &messages) != 0)
        job_failed(job, messages, error);
    else
        g_file_get_contents(output, &text, NULL, error);
    return text;
}

/* at follows "__gcov" in a dump. A site is seen there as "__gcov3.function[6]": its kind's tag, and the index
 * of its first counter in memory, where a list of values takes two. */
static void note_site(GHashTable *routines, const char *at)
{
    const enum site_kind kind = at[0] - '1';

    if (kind >= SITE_KINDS || !at[1])
        return;

    const size_t length = strcspn(at + 2, "[ \n");

    if (at[2 + length] != '[')
        return;

    g_autofree char *symbol = g_strndup(at + 2, length);
    struct routine *routine = g_hash_table_lookup(routines, notes_routine_name(symbol));
    const unsigned stride = site_layouts[kind].counters + (site_layouts[kind].has_values ? 2 : 0);
    const unsigned count = g_ascii_strtoull(at + 2 + length + 1, NULL, 10) / stride + 1;

    if (routine)
        routine->site_counts[kind] = MAX(routine->site_counts[kind], count);
}

static void count_sites(struct pgo_unit *unit, const char *dump_path)
{
    g_autoptr(GHashTable) routines = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *dump = NULL;

    if (!g_file_get_contents(dump_path, &dump, NULL, NULL))
        return;
    FOR_EACH (struct routine, routine, unit->routines)
        g_hash_table_insert(routines, (void *)routine->name, routine);
    for (const char *at = dump; (at = strstr(at, "__gcov"));)
        note_site(routines, at += strlen("__gcov"));
}

struct pgo_unit *probe_unit(const struct plan *plan, char *const *job, struct gcov_header *header,
                            GError **error)
{
    const char *notes_path = scratch_path("probe.gcno"), *dump_path = scratch_path("probe.dump");
    g_autoptr(GPtrArray) command = job_without_outputs(job);
    g_autofree char *messages = NULL, *text = probe_source(job, error);

    if (!text)
        return NULL;
    add_notes_options(command, plan);
    command_add_printf(command, "-fprofile-note=%s", notes_path);
    command_add_printf(command, "-fprofile-dir=%s", scratch_path("unused"));
    command_add_printf(command, "-fdump-ipa-profile=%s", dump_path);
    command_add(command, "-w", "-g0", "-Wfatal-errors", "-fipa-profile",
                "-fdump-ipa-profile_estimate=" STOP_PATH, "-fno-lto", "-o", "/dev/null", NULL);
    remove(dump_path);
    if (child_ask(command, &messages) != 0 && !strstr(messages, STOP_PATH)) {
        job_failed(job, messages, error);
        return NULL;
    }

    g_autoptr(GBytes) notes = read_whole_file(notes_path, error);
    g_autoptr(Source) source = source_new();

    source_add(source, "", text);

    struct pgo_unit *unit = notes ? notes_parse(notes_path, notes, source, header, error) : NULL;

    if (unit)
        count_sites(unit, dump_path);
    return unit;
}
