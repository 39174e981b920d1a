/*
 * One jump leaves up to six frames of a recursion, and the catcher then calls
 * a function whose frame is larger than all of them together.
 *
 * exit: 0
 * path: main;guard 600
 * path: main;guard;down 2100
 * path: main;guard;down;across 2100
 * path: main;guard;large 600
 * path: main;guard;large;leaf 600
 * calls: large 600
 * absent: main;guard;guard
 */
#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf escape;
static volatile int sum;

static void down(int depth);

static NOINLINE void across(int depth)
{
    if (depth == 0)
        _longjmp(escape, 1);
    down(depth - 1);
    sum++;
}

static NOINLINE void down(int depth)
{
    across(depth);
    sum++;
}

static NOINLINE void leaf(volatile char *bytes)
{
    sum += bytes[0] = 1;
}

static NOINLINE void large(void)
{
    volatile char bytes[8192];

    leaf(bytes);
}

static NOINLINE void guard(int depth)
{
    if (_setjmp(escape) == 0)
        down(depth);
    large();
}

int main(void)
{
    for (int i = 0; i < 600; i++)
        guard(i % 6);
    printf("sum %d\n", sum);
    return 0;
}
