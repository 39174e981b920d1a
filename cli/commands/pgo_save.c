/* limbtrace pgo save */
#include "cli/commands/pgo.h"
#include "cli/pgo/gcc/training.h"
#include "cli/pgo/profile/portable.h"
#include "cli/util/error.h"
#include "cli/util/output.h"

#include <argp.h>

enum { MAX_WEIGHT = 1000000 };

struct input {
    const char *path;
    int64_t weight;
};

struct arguments {
    const char *output;
    GArray *inputs;
    gint64 weight; /* of the next input; 0 if none was given */
};

static error_t parse_argument(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;

    switch (key) {
    case 'o':
        arguments->output = argument;
        return 0;
    case 'w':
        if (!g_ascii_string_to_signed(argument, 10, 1, MAX_WEIGHT, &arguments->weight, NULL))
            argp_error(state, "the weight must be a whole number from 1 to %d, not '%s'", MAX_WEIGHT,
                       argument);
        return 0;
    case ARGP_KEY_ARG:
        g_array_append_vals(arguments->inputs, &(struct input){argument, arguments->weight ?: 1}, 1);
        arguments->weight = 0;
        return 0;
    case ARGP_KEY_END:
        if (arguments->inputs->len == 0)
            argp_error(state, "name the directory of a training build");
        if (arguments->weight)
            argp_error(state, "put --weight before the input that it is for");
        if (!arguments->output)
            argp_error(state, "name the profile to write with -o FILE");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct portable *load_training(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) stems = training_find(directory, error);
    g_autoptr(Portable) portable = portable_new();

    if (!stems || !training_load_counts(stems, portable->units, error))
        return NULL;
    if (portable->units->len > 0)
        return g_steal_pointer(&portable);
    if (stems->len > 0)
        fail(error, "%s holds a training build, but no counts\n  Run the program, and let it end by itself.",
             directory);
    else
        fail(error,
             "%s holds no training run\n  Build there with CC=\"limbtrace pgo train -- gcc\", and run the "
             "program.",
             directory);
    return NULL;
}

static bool add_input(struct portable *sum, const struct input *input, GError **error)
{
    g_autoptr(Portable) part = g_file_test(input->path, G_FILE_TEST_IS_DIR)
                                   ? load_training(input->path, error)
                                   : portable_load(input->path, error);

    return part && (portable_absorb(sum, part, input->weight) ||
                    fail(error, "with %s the counts grow too large for a compiler\n  Use smaller weights.",
                         input->path));
}

static bool save(const struct arguments *arguments, GError **error)
{
    g_autoptr(Portable) sum = portable_new();

    for (unsigned i = 0; i < arguments->inputs->len; i++)
        if (!add_input(sum, &g_array_index(arguments->inputs, struct input, i), error))
            return false;

    g_autoptr(Output) output = output_open(arguments->output, error);

    if (!output)
        return false;
    portable_write(sum, output->stream);
    return output_commit(output, error);
}

int pgo_save_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0, "Write the profile to FILE ('-' is standard output)", 0},
        {"weight", 'w', "N", 0, "Count the next input N times", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_argument,
        .args_doc = "-o FILE [--weight N] INPUT...",
        .doc = "Add up training runs into one portable profile.\v"
               "An INPUT is a directory in which 'limbtrace pgo train' built a program with GCC that has "
               "since run, "
               "a recording by 'limbtrace record --mode sample' of a program that Clang built, or a portable "
               "profile.",
    };
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(struct input));
    struct arguments arguments = {.inputs = inputs};
    g_autoptr(GError) error = NULL;

    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments);
    return save(&arguments, &error) ? STATUS_SUCCESS : report_failure(error);
}
