/* limbtrace pgo: picks the subcommand, and parses those that launch a compiler. */
#include "cli/commands/pgo.h"

#include "cli/commands/commands.h"
#include "cli/pgo/launch/launch.h"

#include <argp.h>
#include <string.h>

struct launcher_arguments {
    bool takes_profile;
    const char *profile;
    char **command;
};

static error_t parse_launcher_argument(int key, char *argument, struct argp_state *state)
{
    struct launcher_arguments *arguments = state->input;
    const bool lacks_profile = arguments->takes_profile && !arguments->profile;

    if (key == ARGP_KEY_ARG && lacks_profile && state->quoted) {
        argp_error(state, "name the profile before '--'");
    } else if (key == ARGP_KEY_ARG && lacks_profile) {
        arguments->profile = argument;
    } else if (key == ARGP_KEY_ARG) {
        arguments->command = &state->argv[state->next - 1];
        state->next = state->argc;
    } else if (key == ARGP_KEY_END && !arguments->command) {
        argp_error(state,
                   lacks_profile ? "name a profile, then '--' and a compiler" : "name a compiler after '--'");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static int pgo_train_command(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = parse_launcher_argument,
        .args_doc = "-- COMPILER ARGUMENT...",
        .doc = "Compile and link for a training run.\v"
               "Use it as the compiler:  make CC=\"limbtrace pgo train -- gcc\"\n"
               "Then run the program and call 'limbtrace pgo save'. Run a program that Clang built under "
               "'limbtrace record --mode sample'.",
    };
    struct launcher_arguments arguments = {0};

    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments);
    return launch_train(arguments.command);
}

static int pgo_apply_command(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = parse_launcher_argument,
        .args_doc = "FILE -- COMPILER ARGUMENT...",
        .doc = "Compile with the profile in FILE, fitted to today's source.\v"
               "Use it as the compiler:  make CC=\"limbtrace pgo apply $PWD/app.profile -- gcc\"",
    };
    struct launcher_arguments arguments = {.takes_profile = true};

    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments);
    return launch_apply(arguments.profile, arguments.command);
}

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {"train", pgo_train_command},
    {"save", pgo_save_command},
    {"status", pgo_status_command},
    {"apply", pgo_apply_command},
};

static error_t run_subcommand(int key, char *argument, struct argp_state *state)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_usage(state);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        if (strcmp(argument, subcommands[i].name) == 0) {
            g_autofree char *title = g_strconcat(state->name, " ", argument, NULL);
            const int first = state->next - 1;

            state->argv[first] = title;
            *(int *)state->input = subcommands[i].run(state->argc - first, state->argv + first);
            state->argv[first] = argument;
            state->next = state->argc;
            return 0;
        }
    }
    argp_error(state, "unknown subcommand '%s'; choose train, save, status or apply", argument);
    return 0;
}

int pgo_command(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = run_subcommand,
        .args_doc = "train -- COMPILER ARGUMENT...\nsave -o FILE DIRECTORY\nstatus FILE DIRECTORY\n"
                    "apply FILE -- COMPILER ARGUMENT...",
        .doc = "Optimise with a profile that can be committed and survives edits.\v"
               "  train   compile and link for a training run\n"
               "  save    turn training runs into one portable profile\n"
               "  status  say how much of a profile still fits the source\n"
               "  apply   compile with a profile, fitted to today's source\n\n"
               "Run 'limbtrace pgo SUBCOMMAND --help' for its options.",
    };
    int status = STATUS_USAGE;

    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &status);
    return status;
}
