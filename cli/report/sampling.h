/* What a report's heading says about how the samples were taken. */
#ifndef CLI_REPORT_SAMPLING_H
#define CLI_REPORT_SAMPLING_H

#include "cli/report/report.h"

/* Each adds nothing where it does not apply. */
void describe_sampling(const struct report *report, GString *line);
void describe_event(const struct report *report, GString *line);

void write_json_sampling(const struct report *report);

#endif
