/* The records of a gmon.out, as <sys/gmon_out.h> lays them out. Addresses are ELF virtual addresses. */
#ifndef CLI_READ_GMON_RECORDS_H
#define CLI_READ_GMON_RECORDS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct gmon_bin {
    uint64_t address, bytes, samples;
};

struct gmon_arc {
    uint64_t from; /* the return address, rounded down to 16 bytes */
    uint64_t to, calls;
};

typedef struct gmon_records {
    GArray *bins; /* those that have samples */
    GArray *arcs;
    uint64_t text_end; /* rounded up to GMON_ALIGNMENT */
    uint64_t rate_hz;
} GmonRecords;

enum { GMON_ALIGNMENT = 4 };

/* NULL if it is cut short or damaged. */
struct gmon_records *gmon_records_read(const char *path, GError **error);
void gmon_records_free(struct gmon_records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GmonRecords, gmon_records_free)

#endif
