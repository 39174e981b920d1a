/* Asks GCC's compiler proper about one job of a plan, without making code. */
#ifndef CLI_PGO_GCC_PROBE_H
#define CLI_PGO_GCC_PROBE_H

#include "cli/pgo/gcc/records.h"
#include "cli/pgo/launch/plan.h"
#include "cli/pgo/profile/unit.h"

/* The path that the job's notes and data have, less the suffix. */
char *job_stem(char *const *job);

/* Adds the options that make GCC write notes which are the same in every build of the same code. */
void add_notes_options(GPtrArray *command, const struct plan *plan);

/* The preprocessed source, with __FILE__, __LINE__ and their like held constant. */
char *probe_source(char *const *job, GError **error);

/* The job's functions as GCC will see them when it reads a profile. */
struct pgo_unit *probe_unit(const struct plan *plan, char *const *job, struct gcov_header *header,
                            GError **error);

GBytes *read_whole_file(const char *path, GError **error);

#endif
