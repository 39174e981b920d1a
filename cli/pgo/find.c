#include "cli/pgo/find.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static int compare_entries(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void note_file(GPtrArray *stems, GHashTable *seen, const char *path, const char *const *suffixes)
{
    for (; *suffixes; suffixes++) {
        if (g_str_has_suffix(path, *suffixes)) {
            g_autofree char *stem = g_strndup(path, strlen(path) - strlen(*suffixes));

            if (g_hash_table_add(seen, g_strdup(stem)))
                g_ptr_array_add(stems, g_steal_pointer(&stem));
        }
    }
}

GPtrArray *find_stems(const char *directory, const char *const *suffixes, GError **error)
{
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FTS *walk = fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         compare_entries);
    bool readable = walk || fail(error, "cannot read '%s': %s", directory, strerror(errno));

    for (FTSENT *entry; readable && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            note_file(stems, seen, entry->fts_path, suffixes);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            readable = fail(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    if (walk)
        fts_close(walk);
    return readable ? g_steal_pointer(&stems) : NULL;
}
