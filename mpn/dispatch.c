#include "mpn/dispatch.h"

#include "config.h"

#include <errno.h>
#include <stddef.h>

enum audience { DOCUMENTED, INTERNAL };

#ifdef MPN_ASSEMBLY

/* Keeps the arguments, calls limbtrace_mpn_resolve and jumps to its answer. */
__attribute__((visibility("hidden"))) void limbtrace_mpn_first_call(void);

#define DEFINE_KERNEL(name, signature, audience, path) \
    void MPN_BODY(name, x86_64)(void);                 \
    void MPN_BODY(name, path)(void);                   \
    struct kernel limbtrace_mpn_##name = {             \
        .detour = limbtrace_mpn_first_call,            \
        .symbol = "__gmpn_" #name,                     \
        .internal = (audience) == INTERNAL,            \
        .tuned_path = PATH_##path,                     \
        .generic = (body_t)MPN_BODY(name, generic),    \
        .baseline = MPN_BODY(name, x86_64),            \
        .tuned = MPN_BODY(name, path),                 \
    };

#else

#define RETURN_void
#define RETURN_limb_t return
#define RETURN_limb_pair_t return

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists */
#define DEFINE_ENTRY(name, result, parameters, arguments)                              \
    result __gmpn_##name parameters;                                                   \
    result __gmpn_##name parameters                                                    \
    {                                                                                  \
        body_t body = __atomic_load_n(&limbtrace_mpn_##name.detour, __ATOMIC_RELAXED); \
        if (!body)                                                                     \
            body = limbtrace_mpn_resolve(&limbtrace_mpn_##name);                       \
        RETURN_##result((result(*) parameters)body) arguments;                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_KERNEL(name, signature, audience, path) \
    struct kernel limbtrace_mpn_##name = {             \
        .symbol = "__gmpn_" #name,                     \
        .internal = (audience) == INTERNAL,            \
        .generic = (body_t)MPN_BODY(name, generic),    \
    };                                                 \
    MPN_##signature(DEFINE_ENTRY, name)

#endif

MPN_KERNELS(DEFINE_KERNEL)

static body_t best_body(const struct kernel *kernel, unsigned paths)
{
    if (kernel->tuned && paths & 1U << kernel->tuned_path)
        return kernel->tuned;
    return paths & 1U << PATH_x86_64 ? kernel->baseline : kernel->generic;
}

body_t limbtrace_mpn_resolve(struct kernel *kernel)
{
    int saved_errno = errno;
    bool settled;
    unsigned paths = limbtrace_mpn_allowed_paths(&settled);
    body_t body = kernel->internal ? limbtrace_mpn_unchecked_gmp_body(kernel->symbol) : NULL;

    if (!body)
        body = best_body(kernel, paths);
    if (settled)
        __atomic_store_n(&kernel->detour, body == kernel->tuned ? NULL : body, __ATOMIC_RELAXED);
    errno = saved_errno;
    return body;
}
