#include "cli/pgo/llvm/places.h"

#include "cli/model/build.h"
#include "cli/pgo/llvm/listing.h"
#include "cli/pgo/llvm/trained.h"
#include "cli/symbols/module_file.h"
#include "cli/util/error.h"

#include <dwarf.h>
#include <string.h>
#include <sys/stat.h>

struct places {
    const struct module *module;
    struct profile *warnings; /* never shown: loading the recording gave the same ones */
    struct symbols *symbols;
    struct symbol_table *table;
    GPtrArray *clang_files; /* the main file of each unit that Clang compiled */
    struct samples *listings;
    struct source *source;
    GHashTable *listed; /* struct listing or NULL, by function, file and line */
    struct trained *trained;
    bool lacks_first_lines, lacks_expansions;
    const char *missing_file, *newer_file; /* interned */
};

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr(die, name, &attribute)) ?: "";
}

static void read_units(struct places *places, Dwfl_Module *module)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    Dwarf_Die unit, split;

    for (Dwarf_CU *at = NULL; dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, &split) == 0;) {
        Dwarf_Die *contents = split.addr ? &split : &unit;
        const char *name = string_of(contents, DW_AT_name);
        const char *directory = g_path_is_absolute(name) ? "" : string_of(&unit, DW_AT_comp_dir);
        const char *producer = string_of(contents, DW_AT_producer);

        if (strstr(producer, "clang version"))
            g_ptr_array_add(places->clang_files, g_build_filename(directory, name, NULL));
        if (places->listings && !trained_add_unit(places->trained, producer))
            places->lacks_expansions = true;
    }
}

struct places *places_open(const struct module *module, struct samples *listings, GError **error)
{
    struct module_identity identity = {module->path, module->build_id, module->file_bytes,
                                       module->file_modified_ns};
    struct module_file *file = module_file_open(&identity, error);

    if (!file)
        return NULL;

    struct places places = {.module = module,
                            .clang_files = g_ptr_array_new_with_free_func(g_free),
                            .trained = trained_new(),
                            .listings = listings,
                            .source = source_new(),
                            .listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};

    read_units(&places, file->module);
    module_file_close(file);
    places.warnings = profile_new();
    places.symbols = symbols_open(NULL, places.warnings);
    places.table = symbols_table(places.symbols, &identity);
    return g_memdup2(&places, sizeof places);
}

void places_free(struct places *places)
{
    symbols_free(places->symbols);
    profile_free(places->warnings);
    g_ptr_array_unref(places->clang_files);
    trained_free(places->trained);
    source_free(places->source);
    g_hash_table_unref(places->listed);
    g_free(places);
}

bool places_are_clangs(const struct places *places)
{
    return places->clang_files->len > 0;
}

const char *places_function_name(const char *symbol)
{
    const char *end = strstr(symbol, ".llvm.") ?: strstr(symbol, ".cold") ?: strchr(symbol, '\0');
    g_autofree char *name = g_strndup(symbol, end - symbol);

    return g_intern_string(name);
}

static double modified_seconds(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9
                                    : 0;
}

static bool read_file(struct places *places, const char *path)
{
    if (source_has_file(places->source, path))
        return true;
    if (modified_seconds(path) > modified_seconds(places->module->path))
        places->newer_file = g_intern_string(path);
    return listing_read_file(places->source, path);
}

static const struct listing *add_listing(struct places *places, const char *name, struct source_line start)
{
    /* A name that #line gave stands for a part of a main file. */
    if (!read_file(places, start.file))
        FOR_EACH (char, path, places->clang_files)
            read_file(places, path);

    struct listing *listing = listing_add(places->listings, places->source, name, start.file, start.line);

    if (listing)
        trained_expand(places->trained, listing);
    else
        places->missing_file = g_intern_string(start.file);
    return listing;
}

static uint32_t listing_hash(struct places *places, const char *name, struct source_line start)
{
    g_autofree char *key = g_strdup_printf("%u %s %s", start.line, name, start.file);

    if (!g_hash_table_contains(places->listed, key))
        g_hash_table_insert(places->listed, g_strdup(key), (void *)add_listing(places, name, start));

    const struct listing *listing = g_hash_table_lookup(places->listed, key);

    return listing ? listing->hash : 0;
}

/* LLVM packs several numbers into a discriminator, and the block's comes first: one set bit if it is zero, 7
 * bits if it is below 32, and otherwise 14. */
static unsigned base_discriminator(unsigned packed)
{
    const unsigned bits = packed >> 1;

    if (packed & 1)
        return 0;
    return bits & 0x20 ? (bits >> 1 & 0xfe0) | (bits & 0x1f) : bits & 0x1f;
}

static bool has_offset(const struct code_frame *frame)
{
    return frame->symbol && frame->definition.line && frame->definition.file &&
           frame->at.file == frame->definition.file &&
           frame->at.line - frame->definition.line <= SAMPLE_MAX_OFFSET;
}

unsigned places_at(struct places *places, uint64_t address, struct sample_frame *frames)
{
    const struct code_frame *innermost = symbols_frame(places->table, address);
    unsigned depth = 0;

    for (const struct code_frame *frame = innermost; frame; frame = frame->host) {
        places->lacks_first_lines |= frame->at.line && !frame->definition.line;
        if (!has_offset(frame) || ++depth > SAMPLE_MAX_DEPTH)
            return 0;
    }

    struct sample_frame *place = frames + depth;

    for (const struct code_frame *frame = innermost; frame; frame = frame->host) {
        const char *name = places_function_name(frame->symbol);

        *--place = (struct sample_frame){
            .function = name,
            .listing = places->listings ? listing_hash(places, name, frame->definition) : 0,
            .offset = frame->at.line - frame->definition.line,
            .discriminator = places_are_clangs(places) ? base_discriminator(frame->discriminator) : 0};
    }
    return depth;
}

bool places_check(const struct places *places, GError **error)
{
    const char *module = places->module->path;

    if (places->newer_file)
        return fail(error,
                    "%s has changed since %s was built, so the samples would fall on other lines\n"
                    "  Build and record again.",
                    places->newer_file, module);
    if (places->lacks_first_lines || !places_are_clangs(places))
        complain("%s %s, so Clang may misplace its samples\n"
                 "  Build it with CC=\"limbtrace pgo train -- clang\", and record again.",
                 module,
                 places_are_clangs(places) ? "does not tell where its functions start"
                                           : "has no debugging information from Clang");
    if (places->lacks_expansions)
        complain("cannot read all that 'pgo train' left beside the objects of %s, so a changed macro may go "
                 "unnoticed\n"
                 "  Save the profile before you clean or move the build.",
                 module);
    if (places->missing_file)
        complain("cannot find the source in %s, so the samples there will never apply\n"
                 "  Save the profile where the program was built.",
                 places->missing_file);
    return true;
}
