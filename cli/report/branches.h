/* Draws the lines of a tree. */
#ifndef CLI_REPORT_BRANCHES_H
#define CLI_REPORT_BRANCHES_H

#include <glib.h>
#include <stdbool.h>

/* The text that goes before each row's name. depths holds an unsigned for each row, parents before children.
 */
GPtrArray *draw_branches(const GArray *depths, bool unicode);

#endif
