/* --runs: a profile's runs, without reading their calls. */
#ifndef CLI_REPORT_RUN_LIST_H
#define CLI_REPORT_RUN_LIST_H

#include "cli/report/report.h"

bool list_runs(const char *path, enum report_format format, GError **error);

#endif
