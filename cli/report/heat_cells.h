/* The columns that begin each table of lines or instructions. */
#ifndef CLI_REPORT_HEAT_CELLS_H
#define CLI_REPORT_HEAT_CELLS_H

#include "cli/analysis/shares.h"
#include "cli/report/report.h"

#define HEAT_COLUMNS                                                                    \
    {"percent", "Share", UNIT_PERCENT, 0}, {"error_percent", "Error", UNIT_PERCENT, 2}, \
        {"samples", "Samples", UNIT_COUNT, 3}, {"cpu_ns", NULL, UNIT_NS, 0},            \
        {"events", "Events", UNIT_COUNT, 1},                                            \
    {                                                                                   \
        "blocked_ns", "Blocked", UNIT_NS, 4                                             \
    }

/* Adds a row: the cells for part's share of whole, which text leaves blank if it has none, then the others.
 */
void add_heat_row(const struct report *report, struct table *table, struct heat part, struct heat whole,
                  const struct cell *others, size_t other_count);
#define HEAT_ROW(report, table, part, whole, ...)                          \
    add_heat_row(report, table, part, whole, (struct cell[]){__VA_ARGS__}, \
                 G_N_ELEMENTS(((struct cell[]){__VA_ARGS__})))

#endif
