#include "cli/pgo/gcc/training.h"

#include "cli/pgo/find.h"
#include "cli/pgo/gcc/data.h"
#include "cli/pgo/gcc/notes.h"
#include "cli/pgo/gcc/probe.h"
#include "cli/pgo/gcc/sidecar.h"

GPtrArray *training_find(const char *directory, GError **error)
{
    return find_stems(directory, (const char *const[]){".gcda", SIDECAR_SUFFIX, NULL}, error);
}

static struct pgo_unit *load_notes(const char *stem, struct gcov_header *header, GError **error)
{
    g_autofree char *notes_path = g_strconcat(stem, ".gcno", NULL), *text = NULL;
    g_autofree char *sidecar_path = g_strconcat(stem, SIDECAR_SUFFIX, NULL);
    g_autoptr(GBytes) notes = NULL;
    g_autoptr(Source) source = source_new();
    bool same_notes;

    if (!g_file_test(sidecar_path, G_FILE_TEST_EXISTS)) {
        fail(error,
             "%s.gcda does not belong to an object that 'limbtrace pgo train' compiled\n"
             "  Remove it, or build with CC=\"limbtrace pgo train -- gcc\".",
             stem);
        return NULL;
    }
    if (!(notes = read_whole_file(notes_path, error)) ||
        !(text = sidecar_read(sidecar_path, notes, &same_notes, error)))
        return NULL;
    source_add(source, "", text);

    g_autoptr(PgoUnit) unit = notes_parse(notes_path, notes, source, header, error);

    if (unit && !same_notes) {
        fail(error, "%s is cut short, or is from another compilation than %s\n  Build and train again.",
             notes_path, sidecar_path);
        return NULL;
    }
    return g_steal_pointer(&unit);
}

struct pgo_unit *training_load_notes(const char *stem, GError **error)
{
    struct gcov_header header;

    return load_notes(stem, &header, error);
}

static bool load_counts(const char *stem, GPtrArray *units, GError **error)
{
    g_autofree char *path = g_strconcat(stem, ".gcda", NULL);
    struct gcov_header header;

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;

    g_autoptr(PgoUnit) unit = load_notes(stem, &header, error);
    g_autoptr(GBytes) data = unit ? read_whole_file(path, error) : NULL;

    if (!data || !data_parse(path, data, header, unit, error))
        return false;
    g_ptr_array_add(units, g_steal_pointer(&unit));
    return true;
}

bool training_load_counts(GPtrArray *stems, GPtrArray *units, GError **error)
{
    FOR_EACH (char, stem, stems)
        if (!load_counts(stem, units, error))
            return false;
    data_name_targets(units);
    return true;
}
