/* The numbers that options take. A bad one is a usage error that names the option and what it expects. */
#ifndef CLI_UTIL_OPTIONS_H
#define CLI_UTIL_OPTIONS_H

#include <argp.h>

/* Zero or more; a percent sign may follow. */
double option_percent(struct argp_state *state, const char *option, const char *text);

double option_real(struct argp_state *state, const char *option, const char *text, double least, double most);
unsigned option_count(struct argp_state *state, const char *option, const char *text);

/* The index of argument among words, which are separated by ", ". */
int option_choice(struct argp_state *state, const char *option, const char *words, const char *argument);

#endif
