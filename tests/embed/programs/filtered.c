/* A small tree for filters to prune. Its library, if it is given one, is filtered_library.cc. */
#include "cases.h"

#include <dlfcn.h>

NOINLINE void scan(void)
{
    limbtrace_operand_sizes(7, 0);
    leaf();
}

INLINED void parse(void)
{
    scan();
    scan();
}

NOINLINE void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
}

NOINLINE void wait_a_while(void)
{
    sleep_ms(2);
}

NOINLINE void solve(void)
{
    LIMBTRACE_ZONE("inner loop");
    recurse(3);
    leaf();
    wait_a_while();
}

int main(int argc, char **argv)
{
    for (int round = 0; round < 3; round++) {
        limbtrace_start();
        parse();
        solve();
    }
    if (argc > 1)
        ((void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "plugin"))();
    return 0;
}
