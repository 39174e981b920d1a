/*
 * The distance between caller and callee changes with every call, as under
 * GMP's temporary allocations, and jumps land inside that range.
 *
 * exit: 0
 * path: main;grow 2000
 * path: main;grow;use 4000
 * path: main;grow;use;shrink 4000
 * path: main;grow;use;shrink;touch 12000
 * path: main;grow;touch 2000
 * absent: main;grow;use;use
 * absent: main;grow;use;shrink;shrink
 */
#include <alloca.h>
#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf escape;
static volatile int sum;

static NOINLINE void touch(char *bytes)
{
    sum += bytes[0] = 1;
}

static NOINLINE void shrink(int size, int jump)
{
    for (int part = 3; part > 0; part--) {
        char bytes[size * part + 1];

        touch(bytes);
    }
    if (jump)
        longjmp(escape, 1);
}

static NOINLINE void use(int size, int jump)
{
    *(volatile char *)alloca(size + 1) = 0;
    shrink(size % 97, jump);
    sum++;
}

static NOINLINE void grow(int size)
{
    for (volatile int round = 0; round < 2; round++) {
        if (setjmp(escape) == 0) {
            *(volatile char *)alloca(size + 1) = 0;
            use(size * 7 % 500, size % 3 == round);
        }
    }
    touch(alloca(size % 640 + 1));
}

int main(void)
{
    for (int i = 0; i < 2000; i++)
        grow(i * 37 % 3000);
    printf("sum %d\n", sum);
    return 0;
}
