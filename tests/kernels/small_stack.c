/* small_stack LIBRARY PATH KERNEL
 *
 * Calls one body on ever larger stacks that end at a guard page, and prints the bytes of the first on which
 * it returns. Fails if the body steps over the guard and writes to the memory beyond. */
#include "tests/kernels/calls.h"

#include <dlfcn.h>
#include <err.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE_BYTES = 4096, ROOM_BYTES = 8 * PAGE_BYTES, STEP_BYTES = 64, LIMBS = 32 };

static limb_t r[2 * LIMBS], u[2 * LIMBS] = {1}, v[LIMBS];
static struct call call = {.n = LIMBS, .m = LIMBS, .r = r, .u = u, .v = v};
static any_kernel_t body;
static sigjmp_buf overflow;

static void call_body(void)
{
    invoke(body, &call);
}

static void give_up(int signal_number)
{
    siglongjmp(overflow, signal_number);
}

static bool returns_on(char *stack, size_t bytes)
{
    static ucontext_t caller, callee;

    if (sigsetjmp(overflow, true))
        return false;
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack;
    callee.uc_stack.ss_size = bytes;
    callee.uc_link = &caller;
    makecontext(&callee, call_body, 0);
    return swapcontext(&caller, &callee) == 0;
}

int main(int argc, char **argv)
{
    static char handler_stack[1 << 16];
    static struct {
        char beyond[ROOM_BYTES], guard[PAGE_BYTES], stack[ROOM_BYTES];
    } __attribute__((aligned(PAGE_BYTES))) memory;
    void *library = argc == 4 ? dlopen(argv[1], RTLD_NOW) : NULL;
    size_t bytes = STEP_BYTES;

    if (!library || !(body = find_kernel(library, argv[3], argv[2])))
        errx(2, "usage: small_stack LIBRARY PATH KERNEL");
    call.shape = shape_named(argv[3]);
    set_arguments(&call);
    mprotect(memory.guard, PAGE_BYTES, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK}, NULL);
    while (bytes < ROOM_BYTES && !returns_on(memory.stack, bytes))
        bytes += STEP_BYTES;
    for (size_t i = 0; i < ROOM_BYTES; i++)
        if (memory.beyond[i])
            errx(1, "mpn_%s wrote beyond the guard page", argv[3]);
    printf("%zu\n", bytes);
    return 0;
}
