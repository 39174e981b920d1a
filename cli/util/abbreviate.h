/* Shorter forms of C++ names and call paths. Results are freed with g_free. */
#ifndef CLI_UTIL_ABBREVIATE_H
#define CLI_UTIL_ABBREVIATE_H

#include <stddef.h>

/* Joins the functions of a path that is written from the callee up. */
#define PATH_SEPARATOR " < "

/* Valid UTF-8 of at most width columns. It gives up, in turn: template arguments, the return type and
 * parameters, outer scopes, the middle functions of a path, and the middle of the text. */
char *abbreviate(const char *text, size_t width);

/* A C++ name as people say it: "num::twice" for "int num::twice<int>(int) const". */
char *bare_name(const char *name);

#endif
