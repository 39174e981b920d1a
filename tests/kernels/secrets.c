/* secrets LIBRARY steady|variable PATH...
 *
 * Runs the kernels whose time is steady, or the others, on operands that memcheck takes for undefined, so
 * that it reports each branch and address that depends on them. Prints each kernel and path. It calls the
 * bodies themselves, since Valgrind can run adcx but does not admit to it. */
#include "tests/kernels/calls.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <valgrind/memcheck.h>

enum { MAX_LIMBS = 26 };

static void call_on_secrets(any_kernel_t kernel, const struct shape *shape, long n, long m)
{
    static limb_t operands[3][2 * MAX_LIMBS];
    struct call call = {.shape = shape, .n = n, .m = m, .r = operands[0], .u = operands[1], .v = operands[2]};

    memset(operands, 0x35, sizeof operands);
    set_arguments(&call);
    VALGRIND_MAKE_MEM_UNDEFINED(operands, sizeof operands);
    VALGRIND_MAKE_MEM_UNDEFINED(call.inverse, sizeof call.inverse);
    for (int i = 0; shape->arguments[i]; i++)
        if (strchr("lcj", shape->arguments[i]))
            VALGRIND_MAKE_MEM_UNDEFINED(&call.arguments[i], sizeof(limb_t));
    invoke(kernel, &call);
}

static void call_at_each_size(void *library, const struct shape *shape, const char *path)
{
    any_kernel_t kernel = find_kernel(library, shape->name, path);

    if (!kernel)
        return;
    for (long n = 1; n <= MAX_LIMBS; n++)
        for (long m = 1; m <= (strchr(shape->arguments, 'm') ? n : 1); m++)
            call_on_secrets(kernel, shape, n, m);
    printf("%s.%s\n", shape->name, path);
}

int main(int argc, char **argv)
{
    void *library = argc > 3 ? dlopen(argv[1], RTLD_NOW) : NULL;

    if (!library)
        errx(2, "usage: secrets LIBRARY steady|variable PATH...");
    for (const struct shape *shape = shapes; shape->name; shape++)
        if (strcmp(argv[2], shape->traits & VARIABLE_TIME ? "variable" : "steady") == 0)
            for (char **path = argv + 3; *path; path++)
                call_at_each_size(library, shape, *path);
    return 0;
}
