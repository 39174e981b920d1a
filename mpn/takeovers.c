/* The functions that have only an IFMA body, and are GMP's at every other size. See x86_64/takeovers.S. */
#include "mpn/dispatch.h"

#include <stddef.h>

#ifdef PIC
#define DECLARE_WRAPPED(name)
#define WRAPPED(name) NULL
#else
#define DECLARE_WRAPPED(name) void __real___gmpn_##name(void);
#define WRAPPED(name) __real___gmpn_##name
#endif

#define DEFINE_TAKEOVER(name, audience)     \
    DECLARE_WRAPPED(name)                   \
    MPN_DECLARE_GATE(name)                  \
    struct kernel limbtrace_mpn_##name = {  \
        .detour = limbtrace_mpn_first_call, \
        .symbol = "__gmpn_" #name,          \
        .internal = (audience) == INTERNAL, \
        .gate = &limbtrace_mpn_gate_##name, \
        .wrapped = WRAPPED(name),           \
    };

MPN_TAKEOVERS(DEFINE_TAKEOVER)
