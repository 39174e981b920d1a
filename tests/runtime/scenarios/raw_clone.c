/*
 * Children made without fork run no atfork handler: by the bare system call,
 * by clone on a new stack, and by clone in the parent's own memory.
 *
 * exit: 0
 * path: main;bare;step 1000
 * path: main;step 3000
 * calls: on_new_stack 2
 * calls: step 6000
 * calls: bare 1
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static volatile int steps;
static _Alignas(16) char stack[256 * 1024];

static NOINLINE void step(void)
{
    steps++;
}

static NOINLINE void bare(void)
{
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        for (int i = 0; i < 1000; i++)
            step();
        _exit(0);
    }
}

static NOINLINE int on_new_stack(void *unused)
{
    for (int i = 0; i < 1000; i++)
        step();
    return unused != NULL;
}

int main(void)
{
    for (int kind = 0; kind < 3; kind++) {
        if (kind == 0)
            bare();
        else
            clone(on_new_stack, stack + sizeof stack, SIGCHLD | (kind == 2 ? CLONE_VM | CLONE_VFORK : 0),
                  NULL);
        for (int i = 0; i < 1000; i++)
            step();
        wait(NULL);
    }
    printf("steps %d\n", steps);
    return 0;
}
