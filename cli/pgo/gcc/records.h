/* The container that GCC's notes (.gcno) and data (.gcda) files share: a header, then tagged records of
 * 32-bit words in the machine's byte order. */
#ifndef CLI_PGO_GCC_RECORDS_H
#define CLI_PGO_GCC_RECORDS_H

#include "cli/util/error.h"

#include <stdint.h>

enum { GCC_OLDEST = 11, GCC_NEWEST = 15 };

#define MAGIC_NOTES 0x67636e6fu
#define MAGIC_DATA 0x67636461u
#define TAG_FUNCTION 0x01000000u
#define TAG_BLOCKS 0x01410000u
#define TAG_ARCS 0x01430000u
#define TAG_LINES 0x01450000u
#define TAG_ARC_COUNTERS 0x01a10000u
#define TAG_SITE_COUNTERS(kind) (TAG_ARC_COUNTERS + (((uint32_t)(kind) + 1) << 17))
#define TAG_SUMMARY 0xa1000000u

struct gcov_header {
    uint32_t version;
    uint32_t stamp; /* the same in a notes file and in the data of that compilation */
};

/* A read past the end gives zeros and sets broken. */
struct cursor {
    const char *at, *end;
    struct gcov_header header;
    bool broken;
};

struct record {
    uint32_t tag;
    struct cursor body;
    size_t zero_counters; /* how many counters an empty body stands for */
};

/* Checks the header and leaves the cursor after it. */
bool gcov_open(struct cursor *file, const char *path, GBytes *bytes, uint32_t magic, GError **error);

/* False at the zero tag that ends a data file, and when no whole record is left, which breaks the cursor. */
bool gcov_next_record(struct cursor *file, struct record *record);

uint32_t gcov_word(struct cursor *cursor);
int64_t gcov_counter(struct cursor *cursor);
const char *gcov_string(struct cursor *cursor);

static inline bool gcov_has_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end;
}

/* How many bytes one unit of a record's length is: GCC 11 counts words, later versions count bytes. */
unsigned gcov_length_unit(struct gcov_header header);

/* Whether the header has a checksum after the stamp. */
bool gcov_has_checksum(struct gcov_header header);

#endif
