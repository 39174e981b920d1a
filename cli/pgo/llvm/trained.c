#include "cli/pgo/llvm/trained.h"

#include "cli/model/model.h"
#include "cli/pgo/llvm/expanded.h"
#include "cli/pgo/llvm/probe.h"
#include "cli/pgo/profile/portable.h"
#include "cli/util/text.h"

#include <string.h>

struct trained {
    GHashTable *prefixes; /* those that have been read */
    struct samples *kept;
    GHashTable *by_name; /* the listings in kept */
};

struct trained *trained_new(void)
{
    struct trained trained = {g_hash_table_new(NULL, NULL), samples_new(), g_hash_table_new(NULL, NULL)};

    return g_memdup2(&trained, sizeof trained);
}

void trained_free(struct trained *trained)
{
    g_hash_table_unref(trained->prefixes);
    samples_free(trained->kept);
    g_hash_table_unref(trained->by_name);
    g_free(trained);
}

static bool add_file(struct trained *trained, const char *path)
{
    g_autoptr(Portable) part = portable_load(path, NULL);

    for (unsigned left = part ? part->samples->listings->len : 0; left-- > 0;) {
        struct listing *listing = part->samples->listings->pdata[left];

        if (!g_hash_table_contains(trained->by_name, listing->function)) {
            g_hash_table_insert(trained->by_name, (void *)listing->function, listing);
            g_ptr_array_add(trained->kept->listings,
                            g_ptr_array_steal_index_fast(part->samples->listings, left));
        }
    }
    return part != NULL;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* In order, so that the same build always gives the same profile. */
static GPtrArray *find_files(const char *prefix)
{
    g_autofree char *parent = g_path_get_dirname(prefix);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_prefix(name, text_base_name(prefix)) && g_str_has_suffix(name, LISTINGS_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(parent, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

bool trained_add_unit(struct trained *trained, const char *producer)
{
    const char *mark = strstr(producer, LISTINGS_MARK);
    const char *prefix = mark ? g_intern_string(mark + strlen(LISTINGS_MARK)) : NULL;

    if (!prefix || !g_hash_table_add(trained->prefixes, (void *)prefix))
        return true;

    g_autoptr(GPtrArray) paths = find_files(prefix);
    bool read = paths->len > 0;

    FOR_EACH (char, path, paths)
        read &= add_file(trained, path);
    return read;
}

void trained_expand(const struct trained *trained, struct listing *listing)
{
    const struct listing *expanded = g_hash_table_lookup(trained->by_name, expanded_name(listing));

    if (expanded) {
        g_array_unref(listing->lines);
        listing->lines = g_array_ref(expanded->lines);
        listing->hash = expanded->hash;
    }
}
