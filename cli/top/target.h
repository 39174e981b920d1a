/* Finds what a running process records into. */
#ifndef CLI_TOP_TARGET_H
#define CLI_TOP_TARGET_H

#include <glib.h>

/* The file that the process has mapped. If it has none, as with `record` or a shell, the run of a descendant
 * that has. Free it with g_free. */
char *recording_of_process(unsigned pid, GError **error);

#endif
