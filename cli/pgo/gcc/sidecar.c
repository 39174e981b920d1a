#include "cli/pgo/gcc/sidecar.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>

#define MAGIC "// limbtrace-source 1 "

enum { MAX_TEXT_BYTES = 1 << 30 };

static char *first_line(GBytes *notes)
{
    return g_strdup_printf(MAGIC "%016" PRIx64 "\n",
                           (uint64_t)XXH3_64bits(g_bytes_get_data(notes, NULL), g_bytes_get_size(notes)));
}

bool sidecar_write(const char *path, GBytes *notes, const char *text, GError **error)
{
    g_autofree char *header = first_line(notes);
    gzFile file = gzopen(path, "wbe1");
    bool written = file && gzputs(file, header) >= 0 && gzputs(file, text) >= 0;

    if (file && gzclose(file) == Z_OK && written)
        return true;
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}

char *sidecar_read(const char *path, GBytes *notes, bool *same_notes, GError **error)
{
    g_autofree char *header = first_line(notes);
    g_autoptr(GString) text = g_string_new(NULL);
    gzFile file = gzopen(path, "rbe");
    char piece[1 << 16];
    int bytes;

    if (!file) {
        fail(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    while ((bytes = gzread(file, piece, sizeof piece)) > 0 && text->len < MAX_TEXT_BYTES)
        g_string_append_len(text, piece, bytes);
    if (gzclose(file) != Z_OK || bytes != 0 || !g_str_has_prefix(text->str, MAGIC)) {
        fail(error, "%s is cut short, damaged or from another version of limbtrace\n  Build and train again.",
             path);
        return NULL;
    }
    *same_notes = g_str_has_prefix(text->str, header);
    return g_string_free(g_steal_pointer(&text), false);
}
