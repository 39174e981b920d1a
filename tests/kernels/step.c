/* step LIBRARY PATH SIZE...
 *
 * Runs each kernel that has that path an instruction at a time, and has libunwind find the caller and its
 * registers from each one. Prints the offsets in LIBRARY of the instructions that it checked. */
#include "tests/kernels/witness.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <err.h>
#include <libunwind.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIMBS = 80, MAX_LIBRARY_BYTES = 1 << 20 };

static struct dl_find_object library;
static bool checked[MAX_LIBRARY_BYTES];

static bool finds_caller(unw_context_t *context)
{
    static const int saved[SAVED_REGISTER_COUNT] = {UNW_X86_64_RBX, UNW_X86_64_RBP, UNW_X86_64_R12,
                                                    UNW_X86_64_R13, UNW_X86_64_R14, UNW_X86_64_R15};
    unw_cursor_t cursor;
    unw_proc_info_t function;
    unw_word_t value;

    if (unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME) != 0)
        return false;
    do {
        if (unw_get_proc_info(&cursor, &function) != 0 || !function.unwind_info_size ||
            unw_step(&cursor) <= 0 || unw_get_reg(&cursor, UNW_REG_IP, &value) != 0)
            return false;
    } while (value >= (unw_word_t)library.dlfo_map_start && value < (unw_word_t)library.dlfo_map_end);
    if (value != (unw_word_t)witnessed_site)
        return false;
    for (int i = 0; i < SAVED_REGISTER_COUNT; i++)
        if (unw_get_reg(&cursor, saved[i], &value) != 0 || value != (unw_word_t)SENTINEL + i)
            return false;
    return true;
}

static void check_instruction(int signal_number, siginfo_t *info, void *context)
{
    size_t offset = (char *)info->si_addr - (char *)library.dlfo_map_start;

    (void)signal_number;
    if (offset >= MAX_LIBRARY_BYTES || info->si_addr >= library.dlfo_map_end || checked[offset])
        return;
    if (!finds_caller(context))
        errx(1, "libunwind lost the caller at offset %zx", offset);
    checked[offset] = true;
}

static void step_through(any_kernel_t kernel, const struct shape *shape, long n, long m, bool single_step)
{
    static limb_t r[2 * MAX_LIMBS], u[2 * MAX_LIMBS], v[MAX_LIMBS];
    struct call call = {.shape = shape, .n = n, .m = m, .r = r, .u = u, .v = v, .limb = random_limb() & ~1UL};

    call.limb |= n % 2;
    for (int i = 0; i < MAX_LIMBS; i++) {
        u[i] = random_limb();
        v[i] = random_limb();
    }
    set_arguments(&call);
    if (takes_sizes(shape, n, m))
        witnessed_call(kernel, &call, single_step);
}

/* A step is slow, so leave out the sizes at which a kernel only repeats itself. */
static long enough_limbs(const struct shape *shape, const char *path)
{
    if (strcmp(path, "ifma") == 0)
        return (shape->traits & (QUADRATIC | CONSUMES_U)) == QUADRATIC ? 20 : MAX_LIMBS;
    if (shape->traits & CONSUMES_U)
        return 19;
    if (strstr(shape->name, "rsh1"))
        return 32;
    return strstr(shape->name, "add") || strstr(shape->name, "sub") || strstr(shape->name, "lsh") ? 24 : 17;
}

int main(int argc, char **argv)
{
    void *handle = argc > 3 && dlopen("libgmp.so.10", RTLD_NOW) ? dlopen(argv[1], RTLD_NOW) : NULL;
    struct sigaction action = {.sa_sigaction = check_instruction, .sa_flags = SA_SIGINFO};

    if (!handle || _dl_find_object((void *)find_kernel(handle, "add_n", NULL), &library) != 0)
        errx(2, "usage: step LIBRARY PATH SIZE...");
    sigaction(SIGTRAP, &action, NULL);
    for (const struct shape *shape = shapes; shape->name; shape++) {
        any_kernel_t kernel = find_kernel(handle, shape->name, NULL);
        long first_size = shape->traits & TAKEOVER ? MAX_LIMBS : 1;

        if (!find_kernel(handle, shape->name, argv[2]))
            continue;
        /* A first call spends long in the loader, and one of them shows how it gets there. */
        step_through(kernel, shape, first_size, first_size, shape == shapes);
        for (char **size = argv + 3; *size && (!fixed_size(shape) || size < argv + 5); size++) {
            long n = strtol(*size, NULL, 10);

            if (n > enough_limbs(shape, argv[2]))
                continue;
            step_through(kernel, shape, n, 1, true);
            if (strchr(shape->arguments, 'm'))
                step_through(kernel, shape, n, n, true);
        }
    }
    for (size_t offset = 0; offset < MAX_LIBRARY_BYTES; offset++)
        if (checked[offset])
            printf("%zx\n", offset);
    return 0;
}
