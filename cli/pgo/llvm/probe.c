#include "cli/pgo/llvm/probe.h"

#include "cli/pgo/launch/plan.h"
#include "cli/pgo/llvm/expanded.h"
#include "cli/pgo/llvm/listing.h"

#include <string.h>

/* The front end's output holds lines such as
 *     !1 = !DIFile(filename: "a.c", directory: "/src")
 *     !2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, ...)
 *     !9 = distinct !DISubprogram(name: "f", linkageName: "_Z1fv", scope: !1, file: !1, line: 3, ...) */

static unsigned number_field(const char *line, const char *key)
{
    const char *at = strstr(line, key);

    return at ? g_ascii_strtoull(at + strlen(key), NULL, 10) : 0;
}

/* In a string, a backslash is followed by another or by two hexadecimal digits. */
static char *string_field(const char *line, const char *key)
{
    const char *at = strstr(line, key);

    if (!at)
        return NULL;

    GString *text = g_string_new(NULL);

    for (at += strlen(key); *at && *at != '"'; at++) {
        if (at[0] == '\\' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            g_string_append_c(text, (char)(g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2])));
            at += 2;
        } else {
            at += at[0] == '\\' && at[1] == '\\';
            g_string_append_c(text, *at);
        }
    }
    return g_string_free(text, false);
}

static GHashTable *find_files(char *const *lines)
{
    GHashTable *files = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (; *lines; lines++) {
        g_autofree char *name = string_field(*lines, " = !DIFile(filename: \"");
        g_autofree char *directory = name ? string_field(*lines, ", directory: \"") : NULL;

        if (directory)
            g_hash_table_insert(files, GUINT_TO_POINTER(number_field(*lines, "!")),
                                g_build_filename(g_path_is_absolute(name) ? "" : directory, name, NULL));
    }
    return files;
}

static void list_functions(char *const *lines, const struct source *preprocessed, struct samples *today)
{
    g_autoptr(GHashTable) files = find_files(lines);
    g_autoptr(Source) source = source_new();

    for (; *lines; lines++) {
        const char *path = g_hash_table_lookup(files, GUINT_TO_POINTER(number_field(*lines, " file: !")));

        if (path && strstr(*lines, " = distinct !DICompileUnit(")) {
            listing_read_file(source, path);
        } else if (path && strstr(*lines, " = distinct !DISubprogram(")) {
            g_autofree char *name =
                string_field(*lines, "linkageName: \"") ?: string_field(*lines, "(name: \"");
            const unsigned line = number_field(*lines, " line: ");
            const struct listing *written =
                name && *name ? listing_add(today, source, g_intern_string(name), path, line) : NULL;

            if (written)
                expanded_add(today, written, preprocessed, path, line);
        }
    }
}

static GPtrArray *job_without_action(char *const *job)
{
    GPtrArray *command = job_without_outputs(job);

    command_drop(command, PATTERNS("-emit-obj", "-S", "-emit-llvm*", "-flto*", "-debug-info-kind=*",
                                   "-fdebug-prefix-map=*", "-fdebug-compilation-dir=*"));
    return command;
}

static struct source *preprocess(char *const *job, GError **error)
{
    g_autoptr(GPtrArray) command = job_without_action(job);
    g_autofree char *text = job_preprocess(job, command, error);
    struct source *source = text ? source_new() : NULL;

    if (source)
        source_add(source, "", text);
    return source;
}

static GPtrArray *front_end_command(char *const *job, const char *output)
{
    GPtrArray *command = job_without_action(job);

    command_add(command, "-emit-llvm", "-disable-llvm-passes", "-debug-info-kind=line-tables-only",
                "-fdebug-info-for-profiling", "-w", "-o", output, NULL);
    return command;
}

bool probe_listings(char *const *job, struct samples *today, GError **error)
{
    const char *output = scratch_path("probe.ll");
    g_autoptr(GPtrArray) command = front_end_command(job, output);
    g_autofree char *messages = NULL, *text = NULL;

    if (child_ask(command, &messages) != 0)
        return job_failed(job, messages, error);

    g_autoptr(Source) preprocessed = preprocess(job, error);

    if (!preprocessed || !g_file_get_contents(output, &text, NULL, error))
        return false;

    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    char *rest = text;

    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line == '!' && strstr(line, "file"))
            g_ptr_array_add(lines, line);
    g_ptr_array_add(lines, NULL);
    list_functions((char **)lines->pdata, preprocessed, today);
    return true;
}
