/* What instrumented code calls. The link also gives the first two the compiler's names,
 * __cyg_profile_func_enter and __cyg_profile_func_exit. They may be reached by a jump but not through a
 * wrapper, since they read their own return address and stack pointer. */
#ifndef LIBTRACE_HOOKS_HOOKS_H
#define LIBTRACE_HOOKS_HOOKS_H

#include "libtrace/arch/arch.h"

#include <stddef.h>

EXPORTED void limbtrace_hook_enter(void *function, void *call_site);
EXPORTED void limbtrace_hook_exit(void *function, void *call_site);

/* Gives the innermost call its operand sizes in limbs. second is 0 for a function with one size. */
EXPORTED void limbtrace_operand_sizes(size_t first, size_t second);

#endif
