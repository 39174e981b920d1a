/*
 * Two plugins take turns at one address, run constructors and destructors, and
 * call back into the program from the same place in each.
 *
 * flags: -ldl -rdynamic
 * plugin: callback_one_plugin.c
 * plugin: callback_two_plugin.c
 * exit: 0
 * path: main;visit;one_load 5
 * path: main;visit;one_load;called_back 5
 * path: main;visit;one_drop 5
 * path: main;visit;two_load 5
 * path: main;visit;two_load;called_back 5
 * path: main;visit;two_drop;called_back 5
 * calls: called_back 20
 */
#include <dlfcn.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static int sum;

NOINLINE void called_back(int value)
{
    sum += value;
}

static NOINLINE void visit(const char *file)
{
    dlclose(dlopen(file, RTLD_NOW));
}

int main(void)
{
    for (int i = 0; i < 10; i++)
        visit(i % 2 ? "./callback_one_plugin.so" : "./callback_two_plugin.so");
    printf("sum %d\n", sum);
    return 0;
}
