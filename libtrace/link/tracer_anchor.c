/* Linked into every program and library that names -ltrace.
 *
 * glibc exports empty hooks, so nothing tells a linker that the tracer is needed, and the loader prefers
 * glibc's unless the program itself names the tracer. These definitions bind a module's calls at link time
 * and reach the tracer under names that only it has.
 *
 * The tracer reads its own return address and stack pointer, so both calls must compile to jumps. */

#define ANCHOR __attribute__((weak, visibility("protected"), no_instrument_function))

void limbtrace_hook_enter(void *function, void *call_site);
void limbtrace_hook_exit(void *function, void *call_site);
ANCHOR void __cyg_profile_func_enter(void *function, void *call_site);
ANCHOR void __cyg_profile_func_exit(void *function, void *call_site);

void __cyg_profile_func_enter(void *function, void *call_site)
{
    limbtrace_hook_enter(function, call_site);
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    limbtrace_hook_exit(function, call_site);
}
