/* Finds GMP's own definition of a symbol, past ours. */
#include "mpn/dispatch.h"

#include <stddef.h>

#ifdef PIC

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

extern const char *const __gmp_version __attribute__((weak));

struct wanted_object {
    unsigned place;
    char name[PATH_MAX];
};

static int copy_name(struct dl_phdr_info *object, size_t size, void *data)
{
    struct wanted_object *wanted = data;

    (void)size;
    if (wanted->place--)
        return 0;
    *(char *)mempcpy(wanted->name, object->dlpi_name, strnlen(object->dlpi_name, PATH_MAX - 1)) = '\0';
    return 1;
}

/* A handle for the object itself if it is a GMP; one that only depends on GMP may depend on us too. */
static void *open_if_gmp(const char *name)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    void *version = handle ? dlsym(handle, "__gmp_version") : NULL;
    Dl_info owner;

    if (version && dladdr(version, &owner) && strcmp(owner.dli_fname, name) == 0)
        return handle;
    if (handle)
        dlclose(handle);
    return NULL;
}

/* A GMP that came with a plugin, as in an interpreter, is outside the global scope and may have any name. The
 * loader's locks forbid opening an object while walking its list, so each name takes a walk of its own. */
static void *find_in_any_gmp(const char *symbol)
{
    struct wanted_object wanted;

    for (unsigned place = 1; wanted.place = place, dl_iterate_phdr(copy_name, &wanted); place++) {
        void *gmp = open_if_gmp(wanted.name), *address = gmp ? dlsym(gmp, symbol) : NULL;

        if (address)
            return address;
        if (gmp)
            dlclose(gmp);
    }
    return NULL;
}

void *limbtrace_mpn_find_in_gmp(const char *symbol)
{
    /* A GMP to which the loader bound our reference lasts as long as we do. */
    void *address = &__gmp_version ? dlsym(RTLD_NEXT, symbol) : NULL;

    if (!address)
        address = find_in_any_gmp(symbol);
    dlerror();
    return address;
}

#else

void *limbtrace_mpn_find_in_gmp(const char *symbol)
{
    (void)symbol;
    return NULL;
}

#endif
