#include "cli/record/inspect.h"

#include <gelf.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; /* this command's own header */

static void read_imports(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, struct binary_facts *facts)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        bool imported = symbol.st_shndx == SHN_UNDEF;

        if (!name)
            continue;
        /* The protected one is the link anchor's, which leads to the tracer. */
        if (strcmp(name, "__cyg_profile_func_enter") == 0 &&
            GELF_ST_VISIBILITY(symbol.st_other) != STV_PROTECTED)
            *(imported ? &facts->calls_hooks : &facts->defines_hooks) = true;
        facts->calls_hooks |= imported && g_str_has_prefix(name, "limbtrace_");
        facts->starts_programs |=
            imported && (g_str_has_prefix(name, "execv") || g_str_has_prefix(name, "posix_spawn"));
        facts->calls_mcount |= imported && (strcmp(name, "mcount") == 0 || strcmp(name, "_mcount") == 0);
    }
}

static void read_elf(Elf *elf, const char *image, size_t bytes, struct binary_facts *facts)
{
    static const char tracer_mark[] = "LIMBTRACE_OUT"; /* survives stripping */
    GElf_Ehdr file_header;
    GElf_Phdr segment;
    GElf_Shdr header;

    if (!gelf_getehdr(elf, &file_header))
        return;
    facts->is_elf = true;
    facts->is_native = file_header.e_machine == __ehdr_start.e_machine &&
                       file_header.e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS];
    for (int i = 0; !facts->interpreter && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_offset < bytes)
            facts->interpreter = g_strndup(image + segment.p_offset, MIN(bytes - segment.p_offset, PATH_MAX));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
            read_imports(elf, section, &header, facts);
    if (!facts->interpreter || facts->defines_hooks)
        facts->holds_tracer = memmem(image, bytes, tracer_mark, strlen(tracer_mark)) != NULL;
}

struct binary_facts inspect_binary(const char *path)
{
    struct binary_facts facts = {0};
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    struct stat status;

    if (!file || stat(path, &status) != 0)
        return facts;
    facts.changes_user = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                         (status.st_mode & S_ISGID && status.st_gid != getgid());
    elf_version(EV_CURRENT);

    char *image = g_mapped_file_get_contents(file);
    size_t bytes = g_mapped_file_get_length(file);
    Elf *elf = elf_memory(image, bytes);

    read_elf(elf, image, bytes, &facts);
    elf_end(elf);
    return facts;
}
