/* Linked only while libcli.a lacks the reader. */
#include "cli/read/process_file.h"
#include "cli/util/error.h"

bool read_process_header(GBytes *bytes, const char *file_name, struct process_record *header, GError **error)
{
    (void)bytes, (void)header;
    return fail(error, "%s: this build has no reader", file_name);
}

bool read_process_file(struct profile *profile, GBytes *bytes, const char *file_name, struct symbols *symbols,
                       const struct process_fate *fate, const struct read_options *options, GError **error)
{
    (void)profile, (void)symbols, (void)fate, (void)options;
    return read_process_header(bytes, file_name, NULL, error);
}
