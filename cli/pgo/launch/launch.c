#include "cli/pgo/launch/launch.h"

#include "cli/pgo/gcc/records.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Above those that shells and make use. */
enum { FIRST_STABLE_DESCRIPTOR = 100 };

static const struct family {
    const char *name;
    int oldest, newest;
    int (*train)(const struct plan *plan);
    bool (*apply)(const struct plan *plan, const struct portable *profile, GPtrArray *command,
                  GError **error);
} families[] = {
    [COMPILER_GCC] = {"GCC", GCC_OLDEST, GCC_NEWEST, gcc_train, gcc_apply},
    [COMPILER_CLANG] = {"Clang", 14, INT_MAX, clang_train, clang_apply},
};

const char *launch_stable_directory(GError **error)
{
    int opened = open(scratch_path(""), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_autofree char *path =
        g_strdup_printf("/proc/self/fd/%d", fcntl(opened, F_DUPFD, FIRST_STABLE_DESCRIPTOR));

    close(opened);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_intern_string(path);
    fail(error, "cannot hand the profile to the compiler through /proc/self/fd");
    return NULL;
}

/* The compiler's family if this version is known. Otherwise says so, for a command that makes code. */
static const struct family *known_family(const struct plan *plan, const char *consequence)
{
    const struct family *family = &families[plan->family];
    const char *compiler = plan->words[0];
    g_autofree char *found = g_find_program_in_path(compiler);

    if (family->name && plan->major_version >= family->oldest && plan->major_version <= family->newest)
        return family;
    if (found && (plan->jobs->len > 0 || command_seems_to_compile(plan->expanded))) {
        g_autofree char *what =
            family->name ? g_strdup_printf("%s is %s %d", compiler, family->name, plan->major_version)
                         : g_strdup_printf("%s is an unknown compiler", compiler);

        complain("%s; compiling %s\n  Use GCC %d to %d, or Clang %d or later.", what, consequence, GCC_OLDEST,
                 GCC_NEWEST, families[COMPILER_CLANG].oldest);
    }
    return NULL;
}

int launch_train(char **words)
{
    g_autoptr(GError) error = NULL;

    if (command_is_trial(words))
        return child_become(words);
    if (!scratch_open(&error))
        return report_failure(error);

    g_autoptr(Plan) plan = plan_query(words);
    const struct family *family = known_family(plan, "without training");

    if (!family || (plan->jobs->len == 0 && !plan->links))
        return child_become(words);

    int status = family->train(plan);

    scratch_close();
    return status;
}

static const char *other_profile_option(const struct plan *plan)
{
    static const char *const options[] = {
        "-fprofile-generate", "-fprofile-arcs",       "--coverage",       "-fprofile-use",
        "-fauto-profile",     "-fprofile-sample-use", "-fprofile-instr-", "-fbranch-probabilities"};
    const char *found = NULL;

    for (size_t i = 0; !found && i < G_N_ELEMENTS(options); i++)
        found = command_find(plan->expanded, options[i]);
    return found;
}

static int compile_with_profile(const struct plan *plan, const struct family *family,
                                const char *profile_path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Portable) profile = portable_load(profile_path, &error);

    if (!profile && error->domain == G_FILE_ERROR && !g_path_is_absolute(profile_path)) {
        complain("%s\n  Give the profile's absolute path: a build runs the compiler in several directories.",
                 error->message);
        return STATUS_FAILURE;
    }
    if (!profile)
        return report_failure(error);

    g_autoptr(GPtrArray) command = command_new(plan->words);
    const char *conflict = other_profile_option(plan);

    if (conflict ? fail(&error, "the command already has %s", conflict)
                 : family->apply(plan, profile, command, &error))
        return child_run(command);

    /* If the source has an error, the compiler's own words are all that is needed. */
    g_autoptr(GPtrArray) plain = command_new(plan->words);
    int status = child_run(plain);

    if (status == 0)
        complain("compiled without %s: %s", profile_path, error->message);
    return status;
}

int launch_apply(const char *profile_path, char **words)
{
    g_autoptr(GError) error = NULL;

    if (command_is_trial(words))
        return child_become(words);
    if (!scratch_open(&error))
        return report_failure(error);

    g_autoptr(Plan) plan = plan_query(words);
    const struct family *family = known_family(plan, "without the profile");

    if (!family || plan->jobs->len == 0)
        return child_become(words);

    int status = compile_with_profile(plan, family, profile_path);

    scratch_close();
    return status;
}
