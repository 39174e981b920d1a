/* A libFuzzer target. It runs `pgo save` and `pgo apply` in memory on the four files in the working
 * directory, with the input in place of the one whose first bytes it shares. */
#include "cli/pgo/fit/fit.h"
#include "cli/pgo/gcc/data.h"
#include "cli/pgo/gcc/notes.h"
#include "cli/pgo/llvm/remap.h"
#include "cli/pgo/llvm/text.h"
#include "cli/pgo/profile/portable.h"

#include <stdlib.h>
#include <string.h>

enum part { NOTES, DATA, PROFILE, SOURCE, PARTS };
enum { MAGIC_BYTES = 4 };

static GBytes *originals[PARTS];
static struct source *original_source;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *text_of(GBytes *bytes)
{
    size_t length;
    const char *data = g_bytes_get_data(bytes, &length);

    return g_string_free(g_string_new_len(data, (gssize)length), false);
}

static struct source *source_of(GBytes *bytes)
{
    g_autofree char *text = text_of(bytes);
    struct source *source = source_new();

    source_add(source, "", text);
    return source;
}

static struct portable *profile_of(GBytes *bytes, GError **error)
{
    g_autofree char *text = text_of(bytes);

    return portable_parse("profile", text, g_bytes_get_size(bytes), error);
}

/* Whatever is saved can be loaded again. */
static void check_saving(struct portable *profile)
{
    g_autoptr(Portable) sum = portable_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    size_t length;

    if (!portable_absorb(sum, profile, 3))
        return;

    FILE *stream = open_memstream(&text, &length);

    portable_write(sum, stream);
    fclose(stream);

    g_autoptr(Portable) loaded = portable_parse("saved", text, length, &error);

    g_assert_no_error(error);
    portable_absorb(sum, loaded, 1);
}

static void save(GBytes *const *parts, const struct source *source)
{
    struct gcov_header header;
    struct pgo_unit *unit = notes_parse("notes", parts[NOTES], source, &header, NULL);
    g_autoptr(Portable) profile = portable_new();

    if (!unit)
        return;
    g_ptr_array_add(profile->units, unit);
    if (data_parse("data", parts[DATA], header, unit, NULL)) {
        data_name_targets(profile->units);
        check_saving(profile);
    }
}

static void apply_counters(const struct portable *profile, GBytes *notes, const struct source *source)
{
    struct gcov_header header;
    g_autoptr(PgoUnit) today = notes_parse("notes", notes, source, &header, NULL);
    g_autoptr(UnitIndex) index = unit_index_new(profile->units);

    if (today) {
        g_array_unref(fit_unit(index, today));
        g_byte_array_unref(data_format(today, header));
    }
}

static void apply_samples(const struct portable *profile)
{
    static struct portable *today;
    g_autofree char *text = NULL;
    size_t length;

    today = today ?: profile_of(originals[PROFILE], NULL);

    g_autoptr(Remapping) remapping = remapping_new(profile->samples, today->samples);
    g_autoptr(Samples) moved = remapping_apply(remapping);
    FILE *stream = open_memstream(&text, &length);

    llvm_write_samples(moved, stream);
    fclose(stream);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    static const char *const names[PARTS] = {"notes", "data", "profile", "source"};

    for (enum part part = 0; part < PARTS; part++) {
        char *contents;
        gsize length;

        if (!g_file_get_contents(names[part], &contents, &length, NULL))
            g_error("cannot read ./%s", names[part]);
        originals[part] = g_bytes_new_take(contents, length);
    }
    original_source = source_of(originals[SOURCE]);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    GBytes *parts[PARTS];
    enum part part = 0;

    while (part < SOURCE &&
           (size < MAGIC_BYTES || memcmp(data, g_bytes_get_data(originals[part], NULL), MAGIC_BYTES) != 0))
        part++;
    memcpy(parts, originals, sizeof parts);
    parts[part] = input;

    g_autoptr(Source) source = part == SOURCE ? source_of(input) : NULL;
    g_autoptr(Portable) profile = part == DATA ? NULL : profile_of(parts[PROFILE], NULL);

    if (part != PROFILE)
        save(parts, source ?: original_source);
    if (profile)
        apply_counters(profile, parts[NOTES], source ?: original_source);
    if (profile && part == PROFILE) {
        apply_samples(profile);
        check_saving(profile);
    }
    return 0;
}
