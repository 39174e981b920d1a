/* The lines of a file of the profiled program's source. */
#ifndef CLI_UTIL_SOURCE_FILE_H
#define CLI_UTIL_SOURCE_FILE_H

#include <glib.h>
#include <stdint.h>

struct source_file {
    char *text;
    GPtrArray *lines; /* they point into text, and have no trailing space or CR */
    uint64_t modified_ns;
};

/* A file that cannot be read has no lines. */
struct source_file open_source(const char *path);
void close_source(struct source_file *file);

#endif
