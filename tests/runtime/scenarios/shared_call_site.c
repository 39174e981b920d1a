/*
 * An untraced guard calls two functions from one place, one inside the other. The
 * inner one jumps out, and the outer one's frame then grows over it.
 *
 * exit: 0
 * path: main;outer;inner 100
 * path: main;outer;step 100
 * absent: main;outer;inner;step
 */
#include <alloca.h>
#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static volatile int steps, bytes = 4000;

static NOINLINE __attribute__((no_instrument_function)) void guard(void (*function)(jmp_buf *))
{
    jmp_buf escape;

    if (setjmp(escape) == 0)
        function(&escape);
}

static NOINLINE void inner(jmp_buf *escape)
{
    longjmp(*escape, 1);
}

static NOINLINE void step(volatile char *scratch)
{
    steps += *scratch = 1;
}

static NOINLINE void outer(jmp_buf *escape)
{
    (void)escape;
    guard(inner);
    step(alloca(bytes));
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        guard(outer);
    printf("steps %d\n", steps);
    return 0;
}
