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
    [PATH_generic] = "generic", [PATH_x86_64] = "x86_64", [PATH_adx] = "adx", [PATH_avx2] = "avx2"};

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
#endif
    return paths;
}

static unsigned paths_when_forced(const char *name, unsigned runnable)
{
    unsigned path = 0;

    while (path < PATH_COUNT && strcmp(name, path_names[path]) != 0)
        path++;
    if (runnable & 1U << path)
        return path == PATH_generic ? 1U << path : 1U << path | 1U << PATH_x86_64;
    limbtrace_mpn_warn(
        "LIMBTRACE_MPN_PATH=", name, " is ignored: ",
        path == PATH_COUNT ? "there is no such path" : "this processor or build lacks that path",
        "\n  Unset it, or choose from: generic", runnable & 1U << PATH_x86_64 ? ", x86_64" : "",
        runnable & 1U << PATH_adx ? ", adx" : "", runnable & 1U << PATH_avx2 ? ", avx2" : "", NULL);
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
