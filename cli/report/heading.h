/* What every report says about the run as a whole. */
#ifndef CLI_REPORT_HEADING_H
#define CLI_REPORT_HEADING_H

#include "cli/report/report.h"

enum { JSON_FORMAT = 1 };

void write_text_heading(struct report *report);
void write_json_heading(struct report *report);

#endif
