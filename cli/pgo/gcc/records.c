#include "cli/pgo/gcc/records.h"

#include <string.h>

/* Version 12.2 is spelled "B22*". */
static int major_version(struct gcov_header header)
{
    return ((int)(header.version >> 24) - 'A') * 10 + (int)(header.version >> 16 & 0xff) - '0';
}

unsigned gcov_length_unit(struct gcov_header header)
{
    return major_version(header) >= 12 ? 1 : sizeof(uint32_t);
}

bool gcov_has_checksum(struct gcov_header header)
{
    return major_version(header) >= 12;
}

static const char *take(struct cursor *cursor, uint64_t bytes)
{
    const char *start = cursor->at;

    if (bytes > (uint64_t)(cursor->end - cursor->at)) {
        cursor->at = cursor->end;
        cursor->broken = true;
        return NULL;
    }
    cursor->at += bytes;
    return start;
}

uint32_t gcov_word(struct cursor *cursor)
{
    uint32_t word = 0;
    const char *bytes = take(cursor, sizeof word);

    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

int64_t gcov_counter(struct cursor *cursor)
{
    uint64_t low = gcov_word(cursor);

    return (int64_t)(low | (uint64_t)gcov_word(cursor) << 32);
}

const char *gcov_string(struct cursor *cursor)
{
    uint64_t bytes = (uint64_t)gcov_word(cursor) * gcov_length_unit(cursor->header);
    const char *text = take(cursor, bytes);

    if (!text || bytes == 0)
        return "";
    cursor->broken |= text[bytes - 1] != '\0';
    return cursor->broken ? "" : text;
}

bool gcov_open(struct cursor *file, const char *path, GBytes *bytes, uint32_t magic, GError **error)
{
    size_t size;
    const char *start = g_bytes_get_data(bytes, &size) ?: "";

    *file = (struct cursor){.at = start, .end = start + size};
    if (gcov_word(file) != magic && !file->broken)
        return fail(
            error,
            "%s is not a GCC %s file for this kind of machine\n  Remove it, and build and train again.", path,
            magic == MAGIC_NOTES ? "notes" : "data");
    file->header.version = gcov_word(file);
    file->header.stamp = gcov_word(file);
    if (gcov_has_checksum(file->header))
        gcov_word(file);
    if (file->broken)
        return fail(error, "%s is cut short\n  Remove it, and build and train again.", path);

    int major = major_version(file->header);

    if (major < GCC_OLDEST || major > GCC_NEWEST)
        return fail(error, "%s was not written by GCC %d to %d\n  Remove it, and train with one of those.",
                    path, GCC_OLDEST, GCC_NEWEST);
    return true;
}

bool gcov_next_record(struct cursor *file, struct record *record)
{
    *record = (struct record){.tag = gcov_word(file)};
    if (record->tag == 0)
        return false;

    int64_t bytes = (int64_t)(int32_t)gcov_word(file) * gcov_length_unit(file->header);

    if (bytes < 0)
        record->zero_counters = -bytes / sizeof(int64_t);
    record->body = *file;
    take(file, MAX(bytes, 0));
    record->body.end = file->at;
    return !file->broken;
}
