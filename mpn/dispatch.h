/* Which body runs when a kernel is called. Nothing here is profiled. */
#ifndef MPN_DISPATCH_H
#define MPN_DISPATCH_H

#include "mpn/kernels.h"

#include <stdbool.h>

#pragma GCC visibility push(hidden)

enum path { PATH_generic, PATH_x86_64, PATH_adx, PATH_avx2, PATH_COUNT };

typedef void (*body_t)(void);

struct kernel {
    /* Where the entry jumps; NULL lets an assembly entry fall into the tuned body. The assembly relies
     * on this being first. */
    body_t detour;
    const char *symbol;
    bool internal;
    enum path tuned_path;
    body_t generic, baseline, tuned;
};

#define MPN_DECLARE_KERNEL(name, signature, audience, tuned) extern struct kernel limbtrace_mpn_##name;
MPN_KERNELS(MPN_DECLARE_KERNEL)

/* Chooses the body for this call, and sets kernel->detour so that later calls go straight there. It needs
 * no constructor to have run, keeps errno, and may race with itself. */
body_t limbtrace_mpn_resolve(struct kernel *kernel);

/* The paths that the processor can run and LIMBTRACE_MPN_PATH allows, as a set of 1 << path.
 * *settled is false while libc has not yet found the environment. */
unsigned limbtrace_mpn_allowed_paths(bool *settled);

/* The version of this process's GMP if it is one that we have not checked, otherwise NULL. */
const char *limbtrace_mpn_unchecked_gmp_version(void);

/* GMP's own body for an internal symbol under such a version, otherwise NULL. When that body cannot be
 * reached, as in a static link, it warns once. */
body_t limbtrace_mpn_unchecked_gmp_body(const char *symbol);

/* Writes "limbtrace: " and the strings up to a NULL to standard error, without stdio. */
void limbtrace_mpn_warn(const char *first, ...) __attribute__((sentinel));

#pragma GCC visibility pop

#endif
