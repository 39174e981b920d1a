/* The options of `record` that only set one of the tracer's variables. */
#ifndef CLI_RECORD_SETTINGS_H
#define CLI_RECORD_SETTINGS_H

#include <argp.h>

/* An argp child. Its input is a char ***: the environment for the program, from g_get_environ. */
const struct argp *settings_argp(void);

#endif
