#include "cli/pgo/llvm/expanded.h"

#include "cli/pgo/llvm/listing.h"

#include <string.h>

void expanded_add(struct samples *samples, const struct listing *written, const struct source *preprocessed,
                  const char *path, unsigned line)
{
    struct listing *listing = samples_add_listing(samples, expanded_name(written), 0);
    const char *file = listing_file_name(preprocessed, path);
    uint64_t hash = 0;

    for (unsigned i = 0; i < written->lines->len; i++) {
        struct listed_line listed = g_array_index(written->lines, struct listed_line, i);
        const uint32_t text =
            hash_shorten(source_hash(preprocessed, file, line + listed.offset, line + listed.offset));

        if (text != listed.text)
            listed.text = hash_shorten(hash_append(hash_append(1, listed.text), text));
        g_array_append_val(listing->lines, listed);
        hash = hash_append(hash_append(hash, listed.text), listed.offset);
    }
    listing->hash = hash_shorten(hash);
}

const char *expanded_name(const struct listing *written)
{
    g_autofree char *name = g_strdup_printf("%s %08x", written->function, written->hash);

    return g_intern_string(name);
}

const char *listed_function(const struct listing *listing)
{
    g_autofree char *name = g_strndup(listing->function, strcspn(listing->function, " "));

    return g_intern_string(name);
}
