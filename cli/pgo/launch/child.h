/* Runs compilers on behalf of a launcher, which must end as they do and leave nothing behind. */
#ifndef CLI_PGO_LAUNCH_CHILD_H
#define CLI_PGO_LAUNCH_CHILD_H

#include "cli/util/error.h"

/* A command under construction: its words, which it owns. */
GPtrArray *command_new(char *const *words);
void command_add(GPtrArray *command, const char *word, ...) G_GNUC_NULL_TERMINATED;
void command_add_printf(GPtrArray *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes a private directory for this process's files. From now on a signal that ends a build is passed to the
 * running child, and no further child is started. */
bool scratch_open(GError **error);

/* The path of a file in it, as a temporary that lasts until scratch_close. */
const char *scratch_path(const char *name);

/* Removes the directory. Then, if such a signal came or one ended the last compiler, dies of it too. */
void scratch_close(void);

/* Runs the user's compiler with this process's input and output, and returns its status as a shell shows it.
 */
int child_run(GPtrArray *command);

/* Runs a command with no input and in the C locale. Returns its status, and in *messages, if that is not
 * NULL, all that it printed. */
int child_ask(GPtrArray *command, char **messages);

/* Becomes the command, after scratch_close. Returns a status only if it cannot. */
int child_become(char *const *words);

#endif
