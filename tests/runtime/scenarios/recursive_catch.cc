/*
 * A function catches what its own recursive call threw, and returns. Under
 * clang that exit has the stack pointer of a jump to the inner call's exit hook.
 *
 * exit: 0
 * path: main;inlined;after 100
 * calls: descend 200
 * absent: main;after
 */
#include <cstdio>

#define NOINLINE __attribute__((noinline))

static volatile int sum;

extern "C" {
NOINLINE int descend(int depth)
{
    if (depth == 0)
        throw depth;
    try {
        sum = descend(depth - 1);
    } catch (int) {
        sum = sum + 1;
    }
    return sum;
}

NOINLINE void after()
{
    sum = sum + 2;
}

inline __attribute__((always_inline)) void inlined(int depth)
{
    descend(depth);
    after();
}
}

int main(int argc, char **)
{
    for (int i = 0; i < 100; i++)
        inlined(argc);
    std::printf("sum %d\n", sum);
    return 0;
}
