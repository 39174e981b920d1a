/* The text of source lines, for views that quote them. */
#ifndef CLI_REPORT_SOURCES_H
#define CLI_REPORT_SOURCES_H

#include "cli/report/report.h"

typedef struct sources Sources;

struct sources *sources_new(const struct profile *profile);
void sources_free(struct sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* With tabs expanded and a very long line cut; or NULL if it cannot be read. Free it with g_free. */
char *sources_line(struct sources *sources, struct source_line line);

/* Remarks on the files asked for that are missing, or newer than the recording. */
void sources_remark(const struct sources *sources, struct report *report);

#endif
