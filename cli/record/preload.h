/* Gets the tracer into a program and its descendants. */
#ifndef CLI_RECORD_PRELOAD_H
#define CLI_RECORD_PRELOAD_H

#include <glib.h>
#include <stdbool.h>

/* The tracer that was built or installed with this command, wherever the two have been moved. */
char *find_tracer(GError **error);

/* Adds it to LD_PRELOAD in an environment from g_get_environ. */
bool preload_tracer(char ***environment, GError **error);

#endif
