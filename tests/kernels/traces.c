/* traces LIBRARY PATH KERNEL SIZE...
 *
 * Single-steps one body over several sets of operands of each size, for code that Valgrind cannot run. Fails
 * if two sets take different branches, or the body leaves the upper halves of the vector registers in use.
 * Prints the offset in LIBRARY of each instruction, and the general registers that ever differed there. */
#include "tests/kernels/witness.h"

#include <dlfcn.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { LONG_LIMBS = 32, MAX_LIMBS = 80 };
enum { MAX_STEPS = 1 << 15, MAX_LIBRARY_BYTES = 1 << 20, REACHED = 1 << REG_RIP };
enum operands { RANDOM, ONES, SPARSE, OPERAND_SETS };

static const char *const register_names[REG_RIP] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                                    "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};

static struct dl_find_object library;
static greg_t first_trace[MAX_STEPS][REG_RIP + 1];
static unsigned differing[MAX_LIBRARY_BYTES];
static enum operands operands;
static size_t step;

static void compare_step(int signal_number, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    size_t offset = (char *)info->si_addr - (char *)library.dlfo_map_start;

    (void)signal_number;
    if (offset >= MAX_LIBRARY_BYTES || info->si_addr >= library.dlfo_map_end)
        return;
    if (step == MAX_STEPS)
        errx(2, "the trace is too long");
    if (operands == RANDOM)
        memcpy(first_trace[step], registers, sizeof *first_trace);
    if (first_trace[step][REG_RIP] != registers[REG_RIP])
        errx(1, "a branch to offset %zx depends on the operands", offset);
    differing[offset] |= REACHED;
    for (int i = 0; i < REG_RIP; i++)
        differing[offset] |= (unsigned)(first_trace[step][i] != registers[i]) << i;
    step++;
}

static bool upper_halves_in_use(void)
{
    enum { IN_USE_REGISTER = 1, YMM_HIGH = 1 << 2, ZMM_HIGH = 1 << 6 };
    unsigned low, high;

    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(IN_USE_REGISTER));
    return low & (YMM_HIGH | ZMM_HIGH);
}

static limb_t next_limb(void)
{
    return operands == RANDOM ? random_limb() : operands == ONES ? ~0UL : random_limb() % 4 == 0;
}

static void compare_traces(any_kernel_t body, const struct shape *shape, long n)
{
    static limb_t r[2 * MAX_LIMBS], u[2 * MAX_LIMBS], v[2 * MAX_LIMBS];

    /* Steps are slow, and long operands run no other kind of code. */
    for (operands = RANDOM; operands < (n < LONG_LIMBS ? OPERAND_SETS : SPARSE); operands++) {
        struct call call = {.shape = shape, .n = n, .m = n, .r = r, .u = u, .v = v, .limb = next_limb()};

        for (int i = 0; i < 2 * MAX_LIMBS; i++) {
            u[i] = next_limb();
            v[i] = next_limb();
        }
        set_arguments(&call);
        step = 0;
        witnessed_call(body, &call, true);
        if (upper_halves_in_use())
            errx(1, "mpn_%s returned without vzeroupper", shape->name);
    }
}

int main(int argc, char **argv)
{
    void *handle = argc > 4 ? dlopen(argv[1], RTLD_NOW) : NULL;
    any_kernel_t body = handle ? find_kernel(handle, argv[3], argv[2]) : NULL;
    struct sigaction action = {.sa_sigaction = compare_step, .sa_flags = SA_SIGINFO};

    if (!body || _dl_find_object((void *)body, &library) != 0)
        errx(2, "usage: traces LIBRARY PATH KERNEL SIZE...");
    sigaction(SIGTRAP, &action, NULL);
    for (char **size = argv + 4; *size; size++)
        compare_traces(body, shape_named(argv[3]), strtol(*size, NULL, 10));
    for (size_t offset = 0; offset < MAX_LIBRARY_BYTES; offset++) {
        if (!differing[offset])
            continue;
        printf("%zx", offset);
        for (int i = 0; i < REG_RIP; i++)
            if (differing[offset] >> i & 1)
                printf(" %s", register_names[i]);
        putchar('\n');
    }
    return 0;
}
