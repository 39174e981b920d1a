/* Reads a profile again and again while it is being recorded, and shows what is hot. Reading takes no lock
 * and sends no signal, so the program does not notice. */
#ifndef CLI_TOP_WATCH_H
#define CLI_TOP_WATCH_H

#include "cli/diff/comparison.h"
#include "cli/read/load.h"
#include "cli/util/terminal.h"

struct watch {
    const char *path;
    struct load_options load;
    double interval_seconds;
    bool as_tree;
    bool since_start; /* otherwise only the latest interval is shown */

    struct profile *profile;       /* the latest reading */
    struct comparison *comparison; /* the one before it, against the latest */
    bool has_interval;             /* the two differ */
};

/* On failure the previous reading stays. */
bool watch_update(struct watch *watch, GError **error);

/* Whether a process was still running at the latest reading. */
bool watch_is_live(const struct watch *watch);

void watch_clear(struct watch *watch);

enum { WATCH_HEADING_LINES = 3 };

/* A summary, an empty line and the table's heading, then at most row_limit rows. */
void watch_write(const struct watch *watch, const struct terminal *terminal, unsigned row_limit);

/* Takes over the terminal until the user quits. */
bool watch_on_screen(struct watch *watch, GError **error);

#endif
