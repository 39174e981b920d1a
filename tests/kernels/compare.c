/* compare LIBRARY REFERENCE MODE LIMIT [KERNEL...]
 *
 * Checks each kernel against the REFERENCE library and its own C twin, at every size up to LIMIT and, if that
 * is at least 200, some large ones. Operands lie against guard pages, and overlap in each way allowed. MODE
 * says which hooks to expect: no, prof, gprof or instrument. Takeovers are checked only if named. Prints each
 * kernel's last path and the balanced sizes that IFMA served, if hooks reveal them, and a digest of its
 * results. */
#include "tests/kernels/witness.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { REGION_LIMBS = 16384, GUARD_LIMBS = 8192, MARGIN_LIMBS = 8, TRIALS = 12 };
enum { LONGEST_IFMA_PRODUCT = 768 };
enum pattern { RANDOM, ONES, ZEROS, RUNS, EXTREMES, PATTERN_COUNT };
enum { R, U, V, REGION_COUNT };

/* The operands in a region and a margin around them. */
struct span {
    limb_t *start;
    long limbs;
    limb_t before[REGION_LIMBS], expected[REGION_LIMBS];
};

static limb_t *regions[REGION_COUNT];
static struct span spans[REGION_COUNT];
static struct call call;
static const char *mode;
static any_kernel_t kernel, twin, reference, ifma_body;
static long least_ifma_limbs, most_ifma_limbs;
static limb_t digest;

static limb_t *guarded_region(void)
{
    limb_t *map = mmap(NULL, (REGION_LIMBS + 2 * GUARD_LIMBS) * sizeof *map, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (map == MAP_FAILED || mprotect(map + GUARD_LIMBS, REGION_LIMBS * sizeof *map, PROT_READ | PROT_WRITE))
        err(1, "mmap");
    return map + GUARD_LIMBS;
}

static limb_t pattern_limb(enum pattern pattern)
{
    static const limb_t extremes[] = {0, 1, 2, ~0UL, ~0UL, ~1UL, 1UL << 63, ~0UL >> 1};
    limb_t random = random_limb();

    switch (pattern) {
    case ONES:
        return ~0UL;
    case ZEROS:
        return 0;
    case RUNS:
        return random & 64 ? ~0UL << (random & 63) : random_limb() >> (random & 63);
    case EXTREMES:
        return extremes[random % 8];
    default:
        return random;
    }
}

/* Fills and returns room for `limbs` limbs that touches the lower guard, the upper guard or neither. */
static limb_t *place(int region, long limbs, int trial)
{
    struct span *span = &spans[region];
    long offset = trial % 3 == 0 ? 0 : trial % 3 == 1 ? MARGIN_LIMBS : 1 + (long)(random_limb() % 7);
    enum pattern pattern = trial == 0 ? ONES : trial < 3 ? RANDOM : random_limb() % PATTERN_COUNT;

    span->limbs = limbs + MARGIN_LIMBS;
    span->start = regions[region] + (trial % 3 == 1 ? REGION_LIMBS - span->limbs : 0);
    for (long i = 0; i < span->limbs; i++)
        span->start[i] = pattern_limb(pattern);
    return span->start + offset;
}

/* How far above a source the result starts, when they overlap. */
static long overlap_distance(void)
{
    unsigned traits = call.shape->traits;
    long distance = random_limb() % 2 ? 0 : 1 + (long)(random_limb() % (random_limb() % 2 ? 4 : 20));

    if (strchr(call.shape->arguments, 'f'))
        return -call.m;
    if (traits & CONSUMES_U)
        return distance ? call.n : 0;
    return traits & BELOW ? -distance : traits & ABOVE ? distance : 0;
}

static void overlap_result(int trial)
{
    bool with_v = v_limbs(&call) && !(call.shape->traits & CONSUMES_U) && random_limb() % 2;
    long distance = overlap_distance();
    long limbs = call.shape->traits & CONSUMES_U ? u_limbs(&call) : call.n + labs(distance);
    limb_t *source = place(with_v ? V : U, limbs, trial) + (distance < 0 ? -distance : 0);

    *(with_v ? &call.v : &call.u) = source;
    call.r = source + distance;
}

/* Makes a carry or a borrow run through every limb, unless the lowest stops it. */
static void chain_carries(void)
{
    limb_t flip = strstr(call.shape->name, "sub") ? 0 : ~0UL;

    for (long i = 1; i < v_limbs(&call); i++)
        call.v[i] = call.u[i] ^ flip;
}

static void lay_out(int trial)
{
    call.r = place(R, result_limbs(&call), trial);
    call.u = place(U, u_limbs(&call), trial);
    call.v = place(V, v_limbs(&call), trial);
    if (trial >= TRIALS / 2 && call.shape->traits & IN_PLACE)
        overlap_result(trial);
    if (trial % 6 == 3)
        chain_carries();
    call.limb = pattern_limb(trial == 0 ? ONES : random_limb() % 2 ? RANDOM : RUNS + random_limb() % 2);
    set_arguments(&call);
    for (struct span *span = spans; span < spans + REGION_COUNT; span++)
        memcpy(span->before, span->start, span->limbs * sizeof(limb_t));
}

static void require(bool holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "mpn_%s %s: n = %ld, m = %ld, limb = %#lx, r = %p, u = %p, v = %p\n", call.shape->name,
            complaint, call.n, call.m, call.limb, (void *)call.r, (void *)call.u, (void *)call.v);
    for (struct span *span = spans; span < spans + REGION_COUNT; span++)
        for (long i = 0; i < span->limbs; i++)
            fprintf(stderr, "%p: was %016lx, is %016lx%s\n", (void *)(span->start + i), span->before[i],
                    span->start[i], span->start[i] == span->expected[i] ? "" : " (wrong)");
    exit(1);
}

/* Runs on the operands as they were laid out, and clears whatever the contract leaves undefined. */
static limb_t run(any_kernel_t function)
{
    for (struct span *span = spans; span < spans + REGION_COUNT; span++)
        memcpy(span->start, span->before, span->limbs * sizeof(limb_t));

    limb_pair_t result = witnessed_call(function, &call, false);

    if (call.shape->traits & CONSUMES_U)
        for (limb_t *limb = call.u; limb < call.u + u_limbs(&call); limb++)
            if (limb < call.r || limb >= call.r + call.n)
                *limb = 0;
    if (call.shape->traits & RETURNS_PAIR)
        return result.low + result.high * 0x9e3779b97f4a7c15;
    return call.shape->traits & NO_RESULT ? 0 : result.low;
}

static void check_result(any_kernel_t function, limb_t expected, const char *complaint)
{
    require(run(function) == expected, complaint);
    for (struct span *span = spans; span < spans + REGION_COUNT; span++)
        require(memcmp(span->start, span->expected, span->limbs * sizeof(limb_t)) == 0, complaint);
}

static void check_hooks(void)
{
    const struct testimony *seen = &testimony;
    bool left_to_gmp = call.shape->traits & TAKEOVER && !seen->entered;
    bool instrument = !left_to_gmp && strcmp(mode, "instrument") == 0;
    bool gprof = !left_to_gmp && strstr(mode, "prof");
    limb_t second_size = strchr(call.shape->arguments, 'm') ? call.m : 0;

    require(!seen->clobbered, "changed a callee-saved register");
    require(seen->mcounts == gprof && seen->enters == instrument && seen->exits == instrument &&
                seen->size_reports == instrument && !seen->out_of_order,
            "missed or repeated a hook");
    require(!seen->misaligned, "called a hook on a misaligned stack");
    if (instrument || gprof)
        require(!witnessed_site || seen->enter_site == witnessed_site, "gave a hook the wrong call site");
    if (instrument) {
        require(seen->exited == seen->entered && seen->exit_site == seen->enter_site, "left another call");
        require(seen->sizes[0] == (limb_t)call.n && seen->sizes[1] == second_size,
                "reported the wrong sizes");
    }
}

static void note_path(void)
{
    if (!ifma_body || testimony.entered != (void *)ifma_body || (call.m && call.m != call.n))
        return;
    least_ifma_limbs = least_ifma_limbs ? least_ifma_limbs : call.n;
    most_ifma_limbs = call.n;
}

static void check_size(long n, long m, int trials)
{
    if (!takes_sizes(call.shape, n, m))
        return;
    call.n = n;
    call.m = m;
    for (int trial = 0; trial < trials; trial++) {
        lay_out(trial);

        limb_t expected = run(reference);

        for (struct span *span = spans; span < spans + REGION_COUNT; span++)
            memcpy(span->expected, span->start, span->limbs * sizeof(limb_t));
        if (twin)
            check_result(twin, expected, "in C differs from the reference");
        check_result(kernel, expected, "differs from the reference");
        check_hooks();
        note_path();
        digest = digest * 31 + expected;
        for (long i = 0; i < result_limbs(&call); i++)
            digest = digest * 31 + call.r[i];
    }
}

static void check_second_sizes(long n)
{
    int trials = n > 64 && call.shape->traits & QUADRATIC ? 3 : TRIALS;

    if (fixed_size(call.shape)) {
        check_size(fixed_size(call.shape), 0, 4 * TRIALS);
        return;
    }
    if (strchr(call.shape->arguments, 'm')) {
        for (long m = 1; m <= n; m++)
            if (n <= 40 || m == n || m == 1 + n % 24 || m == n - n % 8 || m == LONGEST_IFMA_PRODUCT - n)
                check_size(n, m, trials);
        return;
    }
    check_size(n, 0, trials);
    if (strchr(call.shape->arguments, 'f'))
        check_size(n, 1 + n % 5, trials);
}

static void check_kernel(long limit)
{
    static const long ifma_edges[] = {256, 257, 384, 385, 608, 764};
    Dl_info body = {.dli_sname = "-"};

    seed_random(2024);
    digest = least_ifma_limbs = most_ifma_limbs = 0;
    for (long n = call.shape->traits & TAKES_EMPTY ? 0 : 1; n <= limit; n++)
        check_second_sizes(n);
    for (size_t i = 0; limit >= 200 && ifma_body && i < sizeof ifma_edges / sizeof *ifma_edges; i++)
        check_second_sizes(ifma_edges[i]);
    for (long n = 511; limit >= 200 && n < (call.shape->traits & QUADRATIC ? 1100 : 5000); n = 2 * n + 3)
        check_second_sizes(n);
    if (testimony.entered)
        require(dladdr(testimony.entered, &body) && body.dli_sname &&
                    (testimony.mcounts || body.dli_saddr == testimony.entered),
                "gave a hook an address that is not its own");
    printf("%s %s %ld-%ld %016lx\n", call.shape->name, body.dli_sname, least_ifma_limbs, most_ifma_limbs,
           digest);
}

static bool is_wanted(const struct shape *shape, char **names)
{
    for (char **other = names; *other; other++)
        if (strcmp(shape->name, *other) == 0)
            return true;
    return !*names && !(shape->traits & TAKEOVER);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(2, "usage: compare LIBRARY REFERENCE MODE LIMIT [KERNEL...]");

    void *library = dlopen(argv[1], RTLD_NOW), *gmp = library ? dlopen(argv[2], RTLD_NOW) : NULL;

    if (!gmp)
        errx(1, "%s", dlerror());
    mode = argv[3];
    for (int i = 0; i < REGION_COUNT; i++)
        regions[i] = guarded_region();
    for (call.shape = shapes; call.shape->name; call.shape++) {
        if (!is_wanted(call.shape, argv + 5))
            continue;
        kernel = find_kernel(library, call.shape->name, NULL);
        twin = find_kernel(library, call.shape->name, "generic");
        reference = find_kernel(gmp, call.shape->name, NULL);
        ifma_body = find_kernel(library, call.shape->name, "ifma");
        if (!kernel || !(call.shape->traits & TAKEOVER ? ifma_body : twin))
            errx(1, "%s has no mpn_%s", argv[1], call.shape->name);
        if (reference)
            check_kernel(strtol(argv[4], NULL, 10));
    }
    return 0;
}
