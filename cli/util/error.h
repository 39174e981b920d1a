/* How the command fails and warns. A message names the thing and the cause; the next step follows on a
 * second line that starts with two spaces. */
#ifndef CLI_UTIL_ERROR_H
#define CLI_UTIL_ERROR_H

#include <glib.h>
#include <stdbool.h>

enum exit_status { STATUS_SUCCESS, STATUS_FAILURE, STATUS_USAGE, STATUS_GATE_FAILED };

/* Sets *error and returns false, for `return fail(error, ...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints "limbtrace: MESSAGE" on standard error, with terminal control characters made harmless. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints the error and returns STATUS_FAILURE. The caller still owns it. */
int report_failure(const GError *error);

#endif
