#include "cli/pgo/llvm/listing.h"

#include <string.h>

bool listing_read_file(struct source *source, const char *path)
{
    g_autofree char *text = NULL;

    if (!source_has_file(source, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(path, &text, NULL, NULL))
        source_add(source, path, text);
    return source_has_file(source, path);
}

const char *listing_file_name(const struct source *source, const char *path)
{
    if (source_has_file(source, path))
        return path;
    for (const char *tail = path; (tail = strchr(tail, '/'));)
        if (source_has_file(source, ++tail))
            return tail;
    return path;
}

struct listing *listing_add(struct samples *samples, struct source *source, const char *function,
                            const char *path, unsigned line)
{
    listing_read_file(source, path);

    unsigned count;
    const struct source_text *texts =
        source_function(source, listing_file_name(source, path), line, line + SAMPLE_MAX_OFFSET, &count);

    if (count == 0)
        return NULL;

    struct listing *listing = samples_add_listing(samples, function, 0);
    uint64_t hash = 0;

    for (unsigned i = 0; i < count; i++) {
        struct listed_line listed = {texts[i].line - line, hash_shorten(texts[i].hash)};

        if (i > 0 && texts[i].line == texts[i - 1].line)
            continue;
        g_array_append_val(listing->lines, listed);
        hash = hash_append(hash_append(hash, texts[i].hash), listed.offset);
    }
    listing->hash = hash_shorten(hash);
    return listing;
}
