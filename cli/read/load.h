/* Loads a stored profile: a directory of runs, one run's directory, or one file. */
#ifndef CLI_READ_LOAD_H
#define CLI_READ_LOAD_H

#include "cli/read/process_file.h"

#include <argp.h>

struct load_options {
    const char *run; /* a run's name; NULL for the latest */
    bool all_runs;   /* add them up */
    bool raw;
    struct read_options read;
};

/* An argp child for --run, --all-runs, --raw, --fold-inlined, --program and --thread. Its input is a
 * struct load_options. */
extern const struct argp load_options_argp;

/* The names of the runs at path, oldest first. path NULL means LIMBTRACE_OUT, or else limbtrace.data. */
GPtrArray *profile_list_runs(const char *path, GError **error);

/* Adds the chosen runs at path to a profile under construction. */
bool profile_load_into(struct profile *profile, const char *path, const struct load_options *options,
                       GError **error);

/* A finished profile, or NULL. A run with nothing recorded is an error that says why. */
struct profile *profile_load(const char *path, const struct load_options *options, GError **error);

void profile_print_warnings(const struct profile *profile);

#endif
