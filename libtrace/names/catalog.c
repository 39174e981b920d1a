#include "libtrace/names/catalog.h"

#include "libtrace/filter/patterns.h"
#include "libtrace/names/lines.h"
#include "libtrace/system/text.h"
#include "libtrace/tree/table.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct elf {
    struct span file;
    const Elf64_Shdr *sections;
    size_t section_count;
    struct span section_names;
};

static struct span map_module(const struct module_record *module)
{
    long descriptor = SYSTEM(openat, AT_FDCWD, module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), address = -1;
    struct stat status;

    if (descriptor < 0)
        return (struct span){0};
    status.st_size = status.st_mtim.tv_nsec = 0;
    if (SYSTEM(fstat, descriptor, &status) == 0 && (uint64_t)status.st_size == module->file_bytes &&
        (uint64_t)status.st_mtim.tv_nsec == module->file_modified_ns % 1000000000)
        address = SYSTEM(mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor);
    SYSTEM(close, descriptor);
    return address < 0 ? (struct span){0} : (struct span){(const uint8_t *)address, module->file_bytes};
}

static struct span section_at(const struct elf *elf, size_t index)
{
    const Elf64_Shdr *section = index < elf->section_count ? &elf->sections[index] : NULL;

    if (!section || section->sh_type == SHT_NOBITS || (section->sh_flags & SHF_COMPRESSED))
        return (struct span){0};
    return span_part(elf->file, section->sh_offset, section->sh_size);
}

static struct span section_named(const struct elf *elf, const char *wanted)
{
    for (size_t index = 0; index < elf->section_count; index++) {
        const char *name = span_string(elf->section_names, elf->sections[index].sh_name);

        if (name && strings_equal(name, wanted))
            return section_at(elf, index);
    }
    return (struct span){0};
}

static struct elf open_elf(const struct module_record *module)
{
    struct elf elf = {.file = map_module(module)};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)span_part(elf.file, 0, sizeof *header).bytes;

    if (!header)
        return elf;
    elf.sections =
        (const Elf64_Shdr *)span_part(elf.file, header->e_shoff, header->e_shnum * sizeof *elf.sections)
            .bytes;
    elf.section_count = elf.sections ? header->e_shnum : 0;
    elf.section_names = section_at(&elf, header->e_shstrndx);
    return elf;
}

static uint64_t hash_of_entry(const void *entry)
{
    return hash_word(((const struct catalog_entry *)entry)->address);
}

static struct catalog_entry *find_entry(const struct table *table, uint64_t address)
{
    struct catalog_entry *entry;

    FOR_EACH_CANDIDATE (entry, table, hash_word(address)) {
        if (entry->address == address)
            return entry;
    }
    return NULL;
}

static void add_symbol(struct table **table, struct arena *arena, uint64_t address, const char *symbol)
{
    struct catalog_entry *first = find_entry(*table, address), *entry = arena_allocate(arena, sizeof *entry);

    if (!entry)
        return;
    entry->address = address;
    entry->symbol = symbol;
    if (first) {
        entry->alias = first->alias;
        first->alias = entry;
    } else if (table_reserve(table, arena, hash_of_entry)) {
        table_add(*table, hash_word(address), entry);
    }
}

/* Whether the symbol has the underscore that Fortran compilers append. */
static bool may_be_fortran(const char *symbol)
{
    return *symbol && symbol[string_length(symbol) - 1] == '_' && !string_after(symbol, "_Z");
}

/* Returns whether any may be Fortran's. */
static bool add_symbols(struct table **table, struct arena *arena, const struct elf *elf)
{
    bool is_stripped = !section_named(elf, ".symtab").bytes;
    struct span symbols = section_named(elf, is_stripped ? ".dynsym" : ".symtab");
    struct span names = section_named(elf, is_stripped ? ".dynstr" : ".strtab");
    bool any_fortran = false;

    for (size_t index = 0; index < symbols.size / sizeof(Elf64_Sym); index++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)symbols.bytes + index;
        const char *name = span_string(names, symbol->st_name);
        unsigned type = ELF64_ST_TYPE(symbol->st_info);

        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol->st_value && name) {
            add_symbol(table, arena, symbol->st_value, name);
            any_fortran |= may_be_fortran(name);
        }
    }
    return any_fortran;
}

bool catalog_is_fortran(const struct catalog_entry *entry)
{
    const char *extension = "";

    for (const char *at = entry->path[2]; at && *at; at++) {
        if (*at == '.')
            extension = at + 1;
    }
    return may_be_fortran(entry->symbol) && (*extension == 'f' || *extension == 'F');
}

static const char **path_to_fill(void *table, uint64_t address)
{
    struct catalog_entry *entry = find_entry(table, address);

    return entry && !entry->path[2] ? entry->path : NULL;
}

static struct table *read_catalog(const struct process_file *file, const struct module_record *module)
{
    struct arena arena = {0};
    struct table *table = table_new(&arena);
    struct elf elf = open_elf(module);
    bool any_fortran = table && add_symbols(&table, &arena, &elf);

    if (any_fortran || (table && patterns_name_files(file->header)))
        lines_visit(&(struct line_sections){section_named(&elf, ".debug_line"),
                                            section_named(&elf, ".debug_line_str"),
                                            section_named(&elf, ".debug_str")},
                    path_to_fill, table);
    return table;
}

const struct catalog_entry *catalog_find(struct process_file *file, uint16_t module, uint64_t address)
{
    if (module == 0)
        return NULL;

    const struct table *table = __atomic_load_n(&file->catalogs[module], __ATOMIC_ACQUIRE);

    if (!table) {
        table = read_catalog(file, file->modules[module]);
        __atomic_store_n(&file->catalogs[module], table, __ATOMIC_RELEASE);
    }
    return table ? find_entry(table, address - file->modules[module]->bias) : NULL;
}
