/* Draws the lines of a tree. */
#ifndef CLI_REPORT_BRANCHES_H
#define CLI_REPORT_BRANCHES_H

#include "cli/report/report.h"

/* The text that goes before each row's name. depths holds an unsigned for each row, parents before children.
 * In a deep tree, a chain of only children stays in one column. */
GPtrArray *draw_branches(struct report *report, const GArray *depths);

#endif
