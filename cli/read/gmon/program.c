#include "cli/read/gmon/program.h"

#include "cli/model/build.h"
#include "cli/read/runs.h"
#include "cli/util/error.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

struct candidate {
    uint64_t text_end; /* 0 unless it is an ELF file */
    char build_id[2 * BUILD_ID_BYTES + 1];
    struct stat status;
};

static void read_elf(Elf *elf, struct candidate *candidate)
{
    const void *id;
    ssize_t id_bytes = dwelf_elf_gnu_build_id(elf, &id);
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            candidate->text_end = MAX(candidate->text_end, header.sh_addr + header.sh_size);
    for (ssize_t i = 0; i < id_bytes && id_bytes <= BUILD_ID_BYTES; i++)
        g_snprintf(candidate->build_id + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
}

static struct candidate examine(const char *path)
{
    struct candidate candidate = {0};
    int descriptor = stat(path, &candidate.status) == 0 && S_ISREG(candidate.status.st_mode)
                         ? open(path, O_RDONLY | O_CLOEXEC)
                         : -1;

    if (descriptor < 0)
        return candidate;
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

    if (elf_kind(elf) == ELF_K_ELF)
        read_elf(elf, &candidate);
    elf_end(elf);
    close(descriptor);
    return candidate;
}

static bool fits(const struct candidate *candidate, const struct gmon_records *records)
{
    return candidate->text_end && records->text_end - candidate->text_end < GMON_ALIGNMENT;
}

static void add_fitting(GPtrArray *found, const char *directory, const struct gmon_records *records)
{
    g_autoptr(GPtrArray) paths = run_paths(directory, "");

    FOR_EACH (const char, path, paths) {
        struct candidate candidate = access(path, X_OK) == 0 ? examine(path) : (struct candidate){0};

        if (fits(&candidate, records))
            g_ptr_array_add(found, g_strdup(path));
    }
}

static char *search(const char *gmon_path, const struct gmon_records *records, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *directory = g_path_get_dirname(gmon_path);

    add_fitting(found, directory, records);
    if (found->len == 0)
        add_fitting(found, ".", records);
    if (found->len == 1)
        return g_ptr_array_steal_index(found, 0);
    fail(error, "%s does not say which program wrote it, and %s beside it\n  Name it with --executable.",
         gmon_path, found->len ? "several fit" : "none fits");
    return NULL;
}

static uint64_t modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

struct module *gmon_program(struct profile *profile, const char *gmon_path,
                            const struct gmon_records *records, const char *named, GError **error)
{
    g_autofree char *path = named ? g_strdup(named) : search(gmon_path, records, error);

    if (!path)
        return NULL;

    struct candidate program = examine(path), gmon = examine(gmon_path);

    if (!fits(&program, records)) {
        fail(error, "%s cannot have written %s: %s\n  Name the build that did, or run this one again.", path,
             gmon_path,
             access(path, R_OK) != 0 ? g_strerror(errno)
             : program.text_end      ? "its code has another size"
                                     : "it is not an ELF program");
        return NULL;
    }
    if (modified_ns(&program.status) > modified_ns(&gmon.status))
        profile_warn(profile, "%s is newer than %s, so the names may be wrong\n  Run it again.", path,
                     gmon_path);

    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct module *module = profile_module(profile, absolute, program.build_id[0] ? program.build_id : NULL);

    module->is_program = true;
    module->file_bytes = (uint64_t)program.status.st_size;
    module->file_modified_ns = modified_ns(&program.status);
    return module;
}
