#include "cli/doctor/binary.h"
#include "cli/util/error.h"
#include "cli/util/text.h"

#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

#define ENTER_HOOK "__cyg_profile_func_enter"

/* st_name is 0 when the table has no such symbol. Versions, as in "mcount@GLIBC_2.2.5", are ignored. */
static GElf_Sym find_in_table(Elf *elf, unsigned table_type, const char *name)
{
    size_t length = strlen(name);
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != table_type)
            continue;

        Elf_Data *data = elf_getdata(section, NULL);

        for (int index = 0; gelf_getsym(data, index, &symbol); index++) {
            const char *found = elf_strptr(elf, header.sh_link, symbol.st_name);

            if (found && strncmp(found, name, length) == 0 && (!found[length] || found[length] == '@'))
                return symbol;
        }
    }
    return (GElf_Sym){0};
}

static GElf_Sym find_symbol(Elf *elf, const char *name)
{
    GElf_Sym symbol = find_in_table(elf, SHT_DYNSYM, name);

    return symbol.st_name ? symbol : find_in_table(elf, SHT_SYMTAB, name);
}

static bool is_defined(GElf_Sym symbol)
{
    return symbol.st_shndx != SHN_UNDEF;
}

static bool is_imported(GElf_Sym symbol)
{
    return symbol.st_name && !is_defined(symbol);
}

/* Where the instruction would lead if it were a direct call, or 0. */
static uint64_t call_target(unsigned machine, const uint8_t *code, size_t bytes_left, uint64_t address)
{
    int32_t word;

    if (machine == EM_X86_64 && bytes_left >= 5 && code[0] == 0xe8) {
        memcpy(&word, code + 1, sizeof word);
        return address + 5 + word;
    }
    if (machine == EM_AARCH64 && bytes_left >= 4 && address % 4 == 0 && code[3] >> 2 == 0x25) {
        memcpy(&word, code, sizeof word);
        return address + ((int32_t)((uint32_t)word << 6) >> 4);
    }
    return 0;
}

/* A call to a function of the same file leaves no trace in its symbols, so look at the code. */
static bool code_calls(Elf *elf, unsigned machine, uint64_t target)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;

        const Elf_Data *data = elf_getdata(section, NULL);
        const uint8_t *code = data ? data->d_buf : NULL;

        for (size_t at = 0; code && at < data->d_size; at++) {
            if (call_target(machine, code + at, data->d_size - at, header.sh_addr + at) == target)
                return true;
        }
    }
    return false;
}

static bool calls(Elf *elf, unsigned machine, const char *name)
{
    GElf_Sym symbol = find_symbol(elf, name);

    return is_imported(symbol) || (symbol.st_value && code_calls(elf, machine, symbol.st_value));
}

/* The anchor's hooks are weak, and the tracer's are second names of its own functions. A static program with
 * no tracer gets glibc's, which are two names for one empty function. */
static enum hook_body classify_body(Elf *elf, const struct binary *binary)
{
    GElf_Sym enter = find_symbol(elf, ENTER_HOOK);
    GElf_Sym tracer = find_symbol(elf, "limbtrace_hook_enter");

    if (tracer.st_name && GELF_ST_BIND(enter.st_info) == STB_GLOBAL && enter.st_value != tracer.st_value)
        return BODY_OTHER;
    if (tracer.st_name || binary->facts.holds_tracer)
        return BODY_LIMBTRACE;
    if (!is_defined(enter))
        return BODY_NONE;
    if (is_defined(find_symbol(elf, "__libc_start_main")) &&
        find_symbol(elf, "__cyg_profile_func_exit").st_value == enter.st_value)
        return BODY_GLIBC;
    return BODY_OTHER;
}

static bool find_segment(Elf *elf, unsigned type, GElf_Phdr *segment)
{
    for (int index = 0; gelf_getphdr(elf, index, segment); index++) {
        if (segment->p_type == type)
            return true;
    }
    return false;
}

static bool is_marked_as_program(Elf *elf)
{
    GElf_Phdr segment;
    GElf_Dyn entry;

    if (!find_segment(elf, PT_DYNAMIC, &segment))
        return true;

    Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);

    for (int index = 0; gelf_getdyn(data, index, &entry); index++) {
        if (entry.d_tag == DT_DEBUG || (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE))
            return true;
    }
    return false;
}

static void read_hooks(struct binary *binary, Elf *elf, unsigned machine)
{
    GElf_Sym exported = find_in_table(elf, SHT_DYNSYM, ENTER_HOOK);

    binary->body = classify_body(elf, binary);
    binary->exports_body = is_defined(exported);
    binary->binds_locally = binary->body != BODY_NONE &&
                            (!binary->exports_body || GELF_ST_VISIBILITY(exported.st_other) != STV_DEFAULT);
    binary->calls_hooks = calls(elf, machine, ENTER_HOOK);
    binary->calls_mcount =
        calls(elf, machine, "mcount") || calls(elf, machine, "_mcount") || calls(elf, machine, "__fentry__");
    binary->has_zones = is_imported(find_symbol(elf, "limbtrace_zone_begin"));
    binary->writes_gmon = find_symbol(elf, "_mcleanup").st_name != 0;
    binary->has_kernels = is_defined(find_in_table(elf, SHT_DYNSYM, "__gmpn_add_n"));
}

static struct module_file *open_file(const char *path, GError **error)
{
    struct stat status = {0};

    stat(path, &status);

    struct module_identity as_it_is = {
        .path = path,
        .file_bytes = status.st_size,
        .file_modified_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec,
    };
    g_autoptr(GError) cause = NULL;
    struct module_file *file = module_file_open(&as_it_is, &cause);

    if (!file)
        fail(error, "%s\n  Name a compiled program or a shared library.", cause->message);
    return file;
}

struct binary *binary_examine(const char *path, GError **error)
{
    struct module_file *file = open_file(path, error);

    if (!file)
        return NULL;

    struct binary *binary = NULL;
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(file->module, &bias);
    GElf_Ehdr header;

    if (gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN)) {
        binary = g_new0(struct binary, 1);
        binary->path = g_strdup(path);
        binary->name = text_base_name(binary->path);
        binary->detail = file->detail;
        binary->facts = inspect_binary(path);
        binary->library = !is_marked_as_program(elf);
        binary->dynamic = binary->library || binary->facts.interpreter;
        read_hooks(binary, elf, header.e_machine);
    } else {
        fail(error, "%s is not a program or a shared library\n  Link it, and name the result.", path);
    }
    module_file_close(file);
    return binary;
}

bool binary_is_opaque(const struct binary *binary)
{
    return !binary->dynamic && binary->detail < DETAIL_SYMBOLS;
}

void binary_free(void *pointer)
{
    struct binary *binary = pointer;

    g_free(binary->facts.interpreter);
    g_free(binary->path);
    g_free(binary);
}
