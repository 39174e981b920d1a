/* Which body runs when a kernel is called. Nothing here is profiled. */
#ifndef MPN_DISPATCH_H
#define MPN_DISPATCH_H

#include "mpn/kernels.h"

#include <stdbool.h>

#pragma GCC visibility push(hidden)

enum path { PATH_generic, PATH_x86_64, PATH_adx, PATH_avx2, PATH_ifma, PATH_COUNT };
enum audience { DOCUMENTED, INTERNAL };

typedef void (*body_t)(void);

/* Code that sends a call to the IFMA body or to `ordinary`, by its sizes. x86_64/ifma/gate.m4 writes these.
 */
struct gate {
    body_t code;
    unsigned long least_limbs;
};

#define MPN_DECLARE_GATE(name) \
    extern __attribute__((visibility("hidden"))) const struct gate limbtrace_mpn_gate_##name;

/* The assembly relies on the order of the first three members. */
struct kernel {
    /* Where the entry jumps, with the kernel in r11, if the size is at least detour_from_limbs. Otherwise it
     * falls into the tuned body, or for a takeover jumps to `ordinary`. */
    body_t detour;
    unsigned long detour_from_limbs;
    body_t ordinary; /* the body for a call that IFMA does not serve */
    const char *symbol;
    bool internal;
    enum path tuned_path;
    body_t generic, baseline, tuned; /* all NULL for a takeover */
    const struct gate *gate;         /* of a takeover */
    body_t wrapped;                  /* GMP's body for a takeover, if the link editor supplied it */
};

#define MPN_DECLARE_KERNEL(name, ...) extern struct kernel limbtrace_mpn_##name;
MPN_KERNELS(MPN_DECLARE_KERNEL)
MPN_TAKEOVERS(MPN_DECLARE_KERNEL)

/* Keeps the arguments, calls limbtrace_mpn_resolve and jumps to its answer. */
void limbtrace_mpn_first_call(void);

/* Chooses the body for this call, and sets kernel->detour so that later calls go straight there. It needs
 * no constructor to have run, keeps errno, and may race with itself. */
body_t limbtrace_mpn_resolve(struct kernel *kernel);

/* The paths that the processor can run and LIMBTRACE_MPN_PATH allows, as a set of 1 << path.
 * *settled is false while libc has not yet found the environment. */
unsigned limbtrace_mpn_allowed_paths(bool *settled);

/* What this process's shared GMP defines under that name, or NULL. That GMP then stays loaded. */
void *limbtrace_mpn_find_in_gmp(const char *symbol);

/* The version of this process's GMP if it is one that we have not checked, otherwise NULL. */
const char *limbtrace_mpn_unchecked_gmp_version(void);

/* GMP's own body for an internal symbol under such a version, otherwise NULL. When that body cannot be
 * reached, as in a static link, it warns once. */
body_t limbtrace_mpn_unchecked_gmp_body(const char *symbol);

/* Writes "limbtrace: " and the strings up to a NULL to standard error, without stdio. */
void limbtrace_mpn_warn(const char *first, ...) __attribute__((sentinel));

#pragma GCC visibility pop

#endif
