/* `pgo train` and `pgo apply`: each runs the user's compiler command once, and returns its status. */
#ifndef CLI_PGO_LAUNCH_LAUNCH_H
#define CLI_PGO_LAUNCH_LAUNCH_H

#include "cli/pgo/launch/plan.h"
#include "cli/pgo/profile/portable.h"

int launch_train(char **words);
int launch_apply(const char *profile_path, char **words);

/* What each family of compilers provides. An apply function adds to the command the options that use the
 * profile; after false, the command must run as the user gave it. */
int gcc_train(const struct plan *plan);
bool gcc_apply(const struct plan *plan, const struct portable *profile, GPtrArray *command, GError **error);
int clang_train(const struct plan *plan);
bool clang_apply(const struct plan *plan, const struct portable *profile, GPtrArray *command, GError **error);

/* The scratch directory, by a name that is the same in every build, since compilers record their options in
 * debugging information. NULL with an error if there is none. */
const char *launch_stable_directory(GError **error);

#endif
