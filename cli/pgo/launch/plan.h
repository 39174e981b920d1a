/* What a compiler command would do, as its own driver tells with -###. That covers every spelling of every
 * option, response files, and commands that compile several files and link them. */
#ifndef CLI_PGO_LAUNCH_PLAN_H
#define CLI_PGO_LAUNCH_PLAN_H

#include "cli/pgo/launch/child.h"

enum compiler_family { COMPILER_UNKNOWN, COMPILER_GCC, COMPILER_CLANG };

typedef struct plan {
    char **words; /* the user's command */
    enum compiler_family family;
    int major_version;
    GPtrArray *jobs; /* for each C or C++ file that becomes code: the words that run the compiler proper */
    bool links;
    GStrv expanded; /* the command with its response files read */
} Plan;

/* Needs scratch_open. */
struct plan *plan_query(char **words);
void plan_free(struct plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Whether the command is one with which configure, CMake or Meson tries out the compiler. */
bool command_is_trial(char *const *words);

/* Whether the command names a C or C++ file and does more than preprocess it: a guess, for an unknown
 * compiler. */
bool command_seems_to_compile(char *const *words);

/* The first word that starts with prefix, or NULL. */
const char *command_find(char *const *words, const char *prefix);

/* The word after the last one that is option, or else fallback. */
const char *command_value(char *const *words, const char *option, const char *fallback);

/* Removes the words that match one of the patterns, in which only * and ? are special. */
void command_drop(GPtrArray *command, const char *const *patterns);
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Sets *error from what a command made of the job has printed, and returns false. */
bool job_failed(char *const *job, const char *messages, GError **error);

/* A job's command without the options that make it write files. The caller names an output. */
GPtrArray *job_without_outputs(char *const *job);

/* Completes a command made of the job so that it only preprocesses, with __FILE__, __LINE__ and their like
 * held constant, and returns the text. */
char *job_preprocess(char *const *job, GPtrArray *command, GError **error);

#endif
