/*
 * Handlers nest three deep, the middle one on its own stack. Every other time
 * the innermost jumps out of all three.
 *
 * exit: 0
 * path: main;provoke 200
 * path: main;provoke;first;second;third 200
 * path: main;provoke;first;second;third;step 200
 * path: main;provoke;first;second;step 100
 * path: main;provoke;first;step 100
 * path: main;provoke;step 200
 * absent: main;provoke;provoke
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static sigjmp_buf escape;
static volatile sig_atomic_t steps, jump;

static NOINLINE void step(void)
{
    steps++;
}

static NOINLINE void third(int number)
{
    step();
    if (jump)
        siglongjmp(escape, number);
}

static NOINLINE void second(int number)
{
    (void)number;
    raise(SIGHUP);
    step();
}

static NOINLINE void first(int number)
{
    (void)number;
    raise(SIGUSR2);
    step();
}

static NOINLINE void provoke(void)
{
    if (sigsetjmp(escape, 1) == 0)
        raise(SIGUSR1);
    step();
}

int main(void)
{
    char above[64 * 1024];

    sigaltstack(&(stack_t){.ss_sp = above, .ss_size = sizeof above}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = first}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = second, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = third}, NULL);
    for (int i = 0; i < 200; i++) {
        jump = i % 2;
        provoke();
    }
    printf("steps %d\n", (int)steps);
    return 0;
}
