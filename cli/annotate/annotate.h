/* Shows listings as source and disassembly. Shares are of the listed function's samples. */
#ifndef CLI_ANNOTATE_ANNOTATE_H
#define CLI_ANNOTATE_ANNOTATE_H

#include "cli/annotate/listing.h"
#include "cli/report/report.h"

/* Unless in_full, text leaves out long stretches without samples. */
void show_listings(struct report *report, const GPtrArray *listings, bool in_full);

#endif
