/* An output file that appears whole or not at all: until output_commit, an existing file stays as it was. */
#ifndef CLI_UTIL_OUTPUT_H
#define CLI_UTIL_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct output {
    FILE *stream;
    char *path;
    char *temporary_path; /* NULL when the stream writes in place */
} Output;

/* "-" is standard output. Devices and pipes are written in place, and a symbolic link is followed. */
struct output *output_open(const char *path, GError **error);

/* Closes the stream and puts the file in place, or reports any write to it that failed. */
bool output_commit(struct output *output, GError **error);

/* Discards what was not committed. */
void output_free(struct output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

#endif
