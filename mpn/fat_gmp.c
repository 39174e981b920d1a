/* A fat build of GMP calls most kernels through a table of its own, where the loader cannot put ours. */
#include "mpn/dispatch.h"

#ifdef PIC

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define DECLARE_ENTRY(name, signature, audience, tuned) MPN_##signature(MPN_PROTOTYPE, __gmpn_##name)
MPN_KERNELS(DECLARE_ENTRY)

void __gmpn_cpuvec_init(void) __attribute__((weak));

/* GMP names each body after its kernel and processor, as in __gmpn_add_n_coreihwl. */
#define REPLACEMENT(name, signature, audience, tuned) {"__gmpn_" #name "_", (body_t)__gmpn_##name},
static const struct {
    const char *prefix;
    body_t entry;
} replacements[] = {MPN_KERNELS(REPLACEMENT)};

static void replace(void **slot)
{
    Dl_info body;

    if (!dladdr(*slot, &body) || !body.dli_sname || body.dli_saddr != *slot)
        return;
    for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++)
        if (strncmp(body.dli_sname, replacements[i].prefix, strlen(replacements[i].prefix)) == 0)
            __atomic_store_n(slot, (void *)replacements[i].entry, __ATOMIC_RELAXED);
}

/* RTLD_NEXT finds only a GMP that we come before, and whose other calls are therefore ours already. */
__attribute__((constructor)) static void join_fat_gmp(void)
{
    void **table = __gmpn_cpuvec_init ? dlsym(RTLD_NEXT, "__gmpn_cpuvec") : NULL;
    const Elf64_Sym *symbol;
    Dl_info gmp;

    if (!table || limbtrace_mpn_unchecked_gmp_version() ||
        !dladdr1(table, &gmp, (void **)&symbol, RTLD_DL_SYMENT))
        return;
    __gmpn_cpuvec_init();
    for (size_t i = 0; i < symbol->st_size / sizeof *table; i++)
        replace(&table[i]);
}

#endif
