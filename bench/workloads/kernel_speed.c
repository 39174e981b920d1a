/* kernel_speed ROUNDS KERNEL|all SIZE,... LIBRARY...
 *
 * Prints a kernel, a size and each library's TSC ticks for one call (nan if it lacks the kernel): the least
 * of ROUNDS short runs, in which libraries and sizes take turns. */
#include "tests/kernels/calls.h"

#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

enum { MAX_LIMBS = 1000, MAX_SIZES = 1000, MAX_LIBRARIES = 4, LIMBS_PER_RUN = 12000 };

/* The operands are aligned to 16 bytes but not to 32, as is half of what malloc returns. */
static struct {
    limb_t before_r[2], r[2 * MAX_LIMBS + 216], u[2 * MAX_LIMBS + 216], v[MAX_LIMBS];
} __attribute__((aligned(4096))) operands;

static void *libraries[MAX_LIBRARIES];
static int library_count, wanted_size_count;
static long wanted_sizes[MAX_SIZES];

typedef limb_t (*short_kernel_t)(limb_t, limb_t, limb_t, limb_t, limb_t);
typedef void (*repeater_t)(any_kernel_t kernel, const struct call *call, long count);

/* Keeps the arguments in registers if it can, so that the loop hides little of a short call. */
static inline __attribute__((always_inline)) void repeat(any_kernel_t kernel, const struct call *call,
                                                         long count)
{
    const limb_t *arguments = call->arguments;
    limb_t a = arguments[0], b = arguments[1], c = arguments[2], d = arguments[3], e = arguments[4];

    if (strlen(call->shape->arguments) <= 5)
        while (count--)
            ((short_kernel_t)(void (*)(void))kernel)(a, b, c, d, e);
    else
        while (count--)
            invoke(kernel, call);
}

/* Each library has its own copy of the loop: a call with one target is predicted sooner, as it is in a PLT.
 */
#define REPEATER(number)                                                                                     \
    __attribute__((noinline, aligned(256))) static void repeat_##number(any_kernel_t kernel,                 \
                                                                        const struct call *call, long count) \
    {                                                                                                        \
        repeat(kernel, call, count);                                                                         \
    }
REPEATER(0)
REPEATER(1)
REPEATER(2)
REPEATER(3)

static const repeater_t repeaters[MAX_LIBRARIES] = {repeat_0, repeat_1, repeat_2, repeat_3};

static double time_calls(repeater_t repeater, any_kernel_t kernel, const struct call *call, long count)
{
    repeater(kernel, call, 1);
    _mm_lfence();

    limb_t start = __rdtsc();

    repeater(kernel, call, count);
    _mm_lfence();
    return (double)(__rdtsc() - start) / (double)count;
}

static double time_size(int library, any_kernel_t kernel, const struct shape *shape, long n)
{
    struct call call = {.shape = shape,
                        .n = n,
                        .m = strchr(shape->arguments, 'm') ? n : 0,
                        .r = operands.r,
                        .u = operands.u,
                        .v = operands.v,
                        .limb = 0x1234567890abcdef};

    set_arguments(&call);
    return time_calls(repeaters[library], kernel, &call,
                      1 + LIMBS_PER_RUN / (8 + (shape->traits & QUADRATIC ? n * n : n)));
}

/* On a processor that it does not know, a fat GMP squares in C, with a buffer that ends where Toom-Cook
 * begins. */
static long most_limbs(void *library, const struct shape *shape)
{
    enum { SQUARE_IN_C_LIMBS = 29, FAT_TABLE_SLOTS = 36 };
    void **table = dlsym(library, "__gmpn_cpuvec"), *in_c = dlsym(library, "__gmpn_sqr_basecase_fat");

    for (int slot = 0; table && strcmp(shape->name, "sqr_basecase") == 0 && slot < FAT_TABLE_SLOTS; slot++)
        if (table[slot] == in_c)
            return SQUARE_IN_C_LIMBS;
    return MAX_LIMBS;
}

static void time_kernel(const struct shape *shape, long rounds)
{
    static double best[MAX_SIZES][MAX_LIBRARIES];
    any_kernel_t kernels[MAX_LIBRARIES] = {0};
    long limits[MAX_LIBRARIES] = {0};
    const long only_size = fixed_size(shape), *sizes = only_size ? &only_size : wanted_sizes;
    int size_count = only_size ? 1 : wanted_size_count;

    for (int library = 0; library < library_count; library++) {
        kernels[library] = find_kernel(libraries[library], shape->name, NULL);
        limits[library] = most_limbs(libraries[library], shape);
        for (int size = 0; size < size_count; size++)
            best[size][library] = NAN;
    }
    for (long round = 0; round < rounds; round++)
        for (int size = 0; size < size_count; size++)
            for (int library = 0; library < library_count; library++)
                if (kernels[library] && sizes[size] <= limits[library] &&
                    takes_sizes(shape, sizes[size], sizes[size]))
                    best[size][library] =
                        fmin(best[size][library], time_size(library, kernels[library], shape, sizes[size]));
    for (int size = 0; size < size_count; size++) {
        printf("%s %ld", shape->name, sizes[size]);
        for (int library = 0; library < library_count; library++)
            printf(" %.2f", best[size][library]);
        putchar('\n');
    }
}

/* A chain of multiplications takes three cycles a link on every processor that has mulx. */
static double ticks_per_cycle(void)
{
    enum { LINKS = 10000, CYCLES_PER_LINK = 3, RUNS = 20 };
    double best = INFINITY;

    for (int run = 0; run < RUNS; run++) {
        limb_t start = __rdtsc(), product = start;

        for (int link = 0; link < LINKS; link++)
            __asm__ volatile("imul %0, %0" : "+r"(product));
        _mm_lfence();
        best = fmin(best, (double)(__rdtsc() - start) / (LINKS * CYCLES_PER_LINK));
    }
    return best;
}

int main(int argc, char **argv)
{
    if (argc < 5 || argc > 4 + MAX_LIBRARIES)
        errx(2, "usage: kernel_speed ROUNDS KERNEL|all SIZE,... LIBRARY...");
    for (char *size = strtok(argv[3], ","); size && wanted_size_count < MAX_SIZES; size = strtok(NULL, ",")) {
        long n = strtol(size, NULL, 10);

        if (n < 1 || n > MAX_LIMBS)
            errx(2, "size %s is not between 1 and %d", size, MAX_LIMBS);
        wanted_sizes[wanted_size_count++] = n;
    }
    for (char **path = argv + 4; *path; path++) {
        libraries[library_count] = dlopen(*path, RTLD_NOW);
        if (!libraries[library_count++])
            errx(1, "%s", dlerror());

        void (*fill_fat_table)(void) =
            (void (*)(void))dlsym(libraries[library_count - 1], "__gmpn_cpuvec_init");

        if (fill_fat_table)
            fill_fat_table();
    }
    for (int i = 0; i < 2 * MAX_LIMBS; i++) {
        operands.u[i] = random_limb();
        operands.v[i / 2] = random_limb();
    }
    printf("ticks_per_cycle %.4f\n", ticks_per_cycle());
    for (const struct shape *shape = shapes; shape->name; shape++)
        if (strcmp(argv[2], "all") == 0 ? !(shape->traits & TAKEOVER) : strcmp(argv[2], shape->name) == 0)
            time_kernel(shape, strtol(argv[1], NULL, 10));
    return 0;
}
