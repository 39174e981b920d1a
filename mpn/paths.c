/* What the processor can run, and what the user allows. */
#include "mpn/dispatch.h"

#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef MPN_ASSEMBLY
#include <sys/platform/x86.h>
#endif

static const char *const path_names[PATH_COUNT] = {
    [PATH_generic] = "generic", [PATH_x86_64] = "x86_64", [PATH_adx] = "adx",
    [PATH_avx2] = "avx2",       [PATH_ifma] = "ifma",
};

static unsigned chosen_paths;

static unsigned runnable_paths(void)
{
    unsigned paths = 1U << PATH_generic;

#ifdef MPN_ASSEMBLY
    paths |= 1U << PATH_x86_64;
    if (CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(ADX))
        paths |= 1U << PATH_adx;
    if (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(POPCNT))
        paths |= 1U << PATH_avx2;
    if (CPU_FEATURE_ACTIVE(AVX512_IFMA) && CPU_FEATURE_ACTIVE(AVX512_VBMI) && CPU_FEATURE_ACTIVE(AVX512F) &&
        CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512VL) &&
        CPU_FEATURE_ACTIVE(AVX512_VBMI2) && CPU_FEATURE_ACTIVE(BMI2))
        paths |= 1U << PATH_ifma;
#endif
    return paths;
}

/* The paths in a list with commas. A name that is no path counts as PATH_COUNT. */
static unsigned named_paths(const char *list)
{
    unsigned paths = 0;

    do {
        size_t length = strcspn(list, ",");
        unsigned path = 0;

        while (path < PATH_COUNT &&
               (strncmp(list, path_names[path], length) != 0 || path_names[path][length]))
            path++;
        paths |= 1U << path;
        list += length;
    } while (*list++);
    return paths;
}

static unsigned paths_when_forced(const char *list, unsigned runnable)
{
    unsigned paths = named_paths(list);

    if (!(paths & ~runnable))
        return paths == 1U << PATH_generic ? paths : paths | 1U << PATH_x86_64;
    limbtrace_mpn_warn(
        "LIMBTRACE_MPN_PATH=", list, " is ignored: ",
        paths & 1U << PATH_COUNT ? "there is no such path" : "this processor or build lacks that path",
        "\n  Unset it, or choose from: generic", runnable & 1U << PATH_x86_64 ? ", x86_64" : "",
        runnable & 1U << PATH_adx ? ", adx" : "", runnable & 1U << PATH_avx2 ? ", avx2" : "",
        runnable & 1U << PATH_ifma ? ", ifma" : "", NULL);
    return runnable;
}

static unsigned choose_paths(void)
{
    const char *forced = secure_getenv("LIMBTRACE_MPN_PATH");
    unsigned paths = forced && *forced ? paths_when_forced(forced, runnable_paths()) : runnable_paths();

    __atomic_store_n(&chosen_paths, paths, __ATOMIC_RELAXED);
    return paths;
}

unsigned limbtrace_mpn_allowed_paths(bool *settled)
{
    unsigned paths = __atomic_load_n(&chosen_paths, __ATOMIC_RELAXED);

    *settled = paths || environ;
    if (paths)
        return paths;
    return environ ? choose_paths() : runnable_paths();
}

__attribute__((constructor)) static void choose_paths_at_load(void)
{
    if (!__atomic_load_n(&chosen_paths, __ATOMIC_RELAXED))
        choose_paths();
}
