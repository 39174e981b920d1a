/* The profile as the HTML report's script reads it. page/types.d.ts is the description. */
#ifndef CLI_EXPORT_HTML_DATA_H
#define CLI_EXPORT_HTML_DATA_H

#include "cli/export/export.h"
#include "cli/util/json.h"

void html_write_data(const struct export_request *request, FILE *stream);

/* Writes the member "excerpts": the source of each function whose file can be read. */
void html_write_excerpts(struct json *json, const struct profile *profile);

#endif
