#include "tests/kernels/witness.h"

#include <stddef.h>

struct testimony testimony;

#ifdef __x86_64__

/* In witness_x86_64.S, whose hooks call the note_ functions and set stack_was_misaligned. */
limb_pair_t call_with_sentinels(any_kernel_t kernel, const limb_t *arguments, bool *clobbered,
                                bool single_step);
extern const char sentinel_return[];
const void *const witnessed_site = sentinel_return;

#define HOOK(hook, note) note

#else

#define call_with_sentinels(kernel, arguments, clobbered, single_step) \
    ((void)(single_step), invoke(kernel, call))
const void *const witnessed_site = NULL;

#define HOOK(hook, note) hook

#endif

void HOOK(__cyg_profile_func_enter, note_enter)(void *function, void *site);
void HOOK(__cyg_profile_func_exit, note_exit)(void *function, void *site);
void HOOK(limbtrace_operand_sizes, note_sizes)(size_t first, size_t second);
void note_mcount(void *body_address, void *site);

void HOOK(__cyg_profile_func_enter, note_enter)(void *function, void *site)
{
    testimony.enters++;
    testimony.entered = function;
    testimony.enter_site = site;
}

void HOOK(__cyg_profile_func_exit, note_exit)(void *function, void *site)
{
    testimony.out_of_order |= testimony.enters != ++testimony.exits;
    testimony.exited = function;
    testimony.exit_site = site;
}

void HOOK(limbtrace_operand_sizes, note_sizes)(size_t first, size_t second)
{
    testimony.out_of_order |= testimony.enters != testimony.exits + 1;
    testimony.size_reports++;
    testimony.sizes[0] = first;
    testimony.sizes[1] = second;
}

void note_mcount(void *body_address, void *site)
{
    testimony.mcounts++;
    testimony.entered = body_address;
    testimony.enter_site = site;
}

bool stack_was_misaligned;

limb_pair_t witnessed_call(any_kernel_t kernel, const struct call *call, bool single_step)
{
    testimony = (struct testimony){0};
    stack_was_misaligned = false;

    limb_pair_t result = call_with_sentinels(kernel, call->arguments, &testimony.clobbered, single_step);

    testimony.misaligned = stack_was_misaligned;
    return result;
}
