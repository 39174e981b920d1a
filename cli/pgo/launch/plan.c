#include "cli/pgo/launch/plan.h"

#include "cli/util/text.h"

#include <libiberty/libiberty.h>
#include <string.h>
#include <sys/stat.h>

static bool matches_any(const char *word, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, word))
            return true;
    return false;
}

static bool has_any(char *const *words, const char *const *patterns)
{
    for (; *words; words++)
        if (matches_any(*words, patterns))
            return true;
    return false;
}

void command_drop(GPtrArray *command, const char *const *patterns)
{
    for (unsigned i = command->len; i-- > 0;)
        if (matches_any(command->pdata[i], patterns))
            g_ptr_array_remove_index(command, i);
}

const char *command_find(char *const *words, const char *prefix)
{
    for (; *words; words++)
        if (g_str_has_prefix(*words, prefix))
            return *words;
    return NULL;
}

const char *command_value(char *const *words, const char *option, const char *fallback)
{
    for (; words[0] && words[1]; words++)
        if (strcmp(words[0], option) == 0)
            fallback = words[1];
    return fallback;
}

bool command_is_trial(char *const *words)
{
    const char *const *trial_paths =
        PATTERNS("*/CMakeFiles/CMakeTmp*", "*/CMakeFiles/CMakeScratch/*", "*/CMakeFiles/*/CompilerId*",
                 "*/meson-private", "*/meson-private/*");
    g_autofree char *directory = g_get_current_dir();

    return has_any(words, PATTERNS("conftest.*", "*/conftest.*")) || has_any(words, trial_paths) ||
           matches_any(directory, trial_paths);
}

bool command_seems_to_compile(char *const *words)
{
    return has_any(words + 1, PATTERNS("*.c", "*.cc", "*.cpp", "*.cxx", "*.C")) &&
           !has_any(words, PATTERNS("-E", "-M", "-MM", "-fsyntax-only"));
}

GPtrArray *job_without_outputs(char *const *job)
{
    const char *const *with_value =
        PATTERNS("-o", "-MD", "-MMD", "-MF", "-MT", "-MQ", "-aux-info", "-dependency-file",
                 "-serialize-diagnostic-file", "-opt-record-file", "-split-dwarf-*");
    const char *const *alone =
        PATTERNS("-M", "-MM", "-MP", "-MG", "-MF?*", "-MT?*", "-MQ?*", "-fdump-*", "-fopt-info*",
                 "-fsave-optimization-record", "-fstack-usage", "-fcallgraph-info*", "-fanalyzer",
                 "-fdiagnostics-format=*", "-fdiagnostics-add-output=*", "-fdeps-*", "-ftime-trace*",
                 "-sys-header-deps", "-P");
    GPtrArray *command = command_new(NULL);

    for (; *job; job++) {
        if (matches_any(*job, with_value) && job[1])
            job++;
        else if (!matches_any(*job, alone))
            command_add(command, *job, NULL);
    }
    return command;
}

bool job_failed(char *const *job, const char *messages, GError **error)
{
    const char *file = command_value(job, "-main-file-name", command_value(job, "-dumpbase", "the source"));
    const char *reason = strstr(messages, "error: ") ?: "the compiler failed";

    return fail(error, "cannot examine %s: %.*s", file, (int)strcspn(reason, "\n"), reason);
}

char *job_preprocess(char *const *job, GPtrArray *command, GError **error)
{
    static const char *const pinned[] = {"__LINE__=1",         "__FILE__=\"\"",     "__FILE_NAME__=\"\"",
                                         "__BASE_FILE__=\"\"", "__COUNTER__=1",     "__DATE__=\"\"",
                                         "__TIME__=\"\"",      "__TIMESTAMP__=\"\""};
    const char *output = scratch_path("source.i");
    g_autofree char *messages = NULL;
    char *text = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(pinned); i++)
        command_add(command, "-D", pinned[i], NULL);
    command_add(command, "-E", "-w", "-o", output, NULL);
    if (child_ask(command, &messages) != 0)
        job_failed(job, messages, error);
    else
        g_file_get_contents(output, &text, NULL, error);
    return text;
}

/* Such input can be read only once. */
static bool reads_a_stream(char *const *job)
{
    for (char *const *word = job + 1; *word; word++) {
        struct stat status;

        if (matches_any(word[-1],
                        PATTERNS("-o", "-MF", "-MD", "-MMD", "-dumpbase", "-main-file-name", "-include")))
            continue;
        if (strcmp(*word, "-") == 0 ||
            (stat(*word, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
            return true;
    }
    return false;
}

static bool makes_code(char *const *job)
{
    if (job[1] && strcmp(job[1], "-cc1") == 0)
        return has_any(job, PATTERNS("-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc")) &&
               matches_any(command_value(job, "-x", ""), PATTERNS("c", "c++", "*cpp-output"));
    return matches_any(text_base_name(job[0]), PATTERNS("cc1", "cc1plus")) &&
           !has_any(job, PATTERNS("-E", "-fsyntax-only", "--output-pch*", "--help*", "--version",
                                  "--target-help"));
}

static void read_job(struct plan *plan, const char *line)
{
    g_auto(GStrv) job = NULL;

    if (!g_shell_parse_argv(line, NULL, &job, NULL))
        return;

    char **last = &job[g_strv_length(job) - 1];

    if (last > job && strcmp(*last, "|") == 0)
        g_clear_pointer(last, g_free);
    plan->links |= matches_any(text_base_name(job[0]), PATTERNS("collect2", "ld", "ld.*", "*-ld"));
    if (makes_code(job) && !reads_a_stream(job))
        g_ptr_array_add(plan->jobs, g_steal_pointer(&job));
}

static void read_version(struct plan *plan, const char *line)
{
    const char *clang = strstr(line, "clang version ");

    if (g_str_has_prefix(line, "gcc version ")) {
        plan->family = COMPILER_GCC;
        plan->major_version = (int)g_ascii_strtoll(line + strlen("gcc version "), NULL, 10);
    } else if (clang) {
        plan->family = COMPILER_CLANG;
        plan->major_version = (int)g_ascii_strtoll(clang + strlen("clang version "), NULL, 10);
    }
}

/* GCC would put parts of a job into response files of its own, and delete them. */
static GStrv expand_response_files(char **words)
{
    int count = (int)g_strv_length(words);
    char **expanded = words;

    expandargv(&count, &expanded);

    GStrv copy = g_strdupv(expanded);

    if (expanded != words)
        freeargv(expanded);
    return copy;
}

struct plan *plan_query(char **words)
{
    struct plan *plan = g_new(struct plan, 1);
    g_autofree char *answer = NULL;

    *plan = (struct plan){.words = words,
                          .jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                          .expanded = expand_response_files(words)};

    g_autoptr(GPtrArray) query = command_new(plan->expanded);

    command_drop(query, PATTERNS("-save-temps*", "--save-temps*"));
    command_add(query, "-###", NULL);
    child_ask(query, &answer);

    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);

    for (char **line = lines; *line; line++) {
        if (**line == ' ')
            read_job(plan, *line);
        else if (plan->family == COMPILER_UNKNOWN)
            read_version(plan, *line);
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    g_ptr_array_unref(plan->jobs);
    g_strfreev(plan->expanded);
    g_free(plan);
}
