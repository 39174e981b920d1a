/* GMP promises nothing about its internal symbols, so we take them over only in versions that we checked. */
#include "mpn/dispatch.h"

#include <stddef.h>
#include <string.h>

extern const char *const __gmp_version __attribute__((weak));

const char *limbtrace_mpn_unchecked_gmp_version(void)
{
    const char *const *version = &__gmp_version ? &__gmp_version : limbtrace_mpn_find_in_gmp("__gmp_version");

    return !version || strcmp(*version, "6.2.1") == 0 || strcmp(*version, "6.3.0") == 0 ? NULL : *version;
}

body_t limbtrace_mpn_unchecked_gmp_body(const char *symbol)
{
    static bool warned;
    const char *version = limbtrace_mpn_unchecked_gmp_version();

    if (!version)
        return NULL;

    body_t body = (body_t)limbtrace_mpn_find_in_gmp(symbol);

    if (!body && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        limbtrace_mpn_warn("the kernels replace internal functions of GMP ", version,
                           ", but were checked only against 6.2.1 and 6.3.0\n",
                           "  Link both libraries dynamically, so that GMP keeps its internal functions.",
                           NULL);
    return body;
}
