/*
 * The stack overflows, often inside a hook, and the handler jumps back. The
 * last fault has no handler.
 *
 * exit: SIGSEGV
 * path: main;survive 20
 * path: main;survive;step 20
 * path: main;crash 1
 * calls: on_fault 20
 * absent: main;survive;survive
 * absent: main;survive;dive;step
 */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#define NOINLINE __attribute__((noinline))

static sigjmp_buf escape;
static volatile int steps, forever = 1;

static NOINLINE void on_fault(int number)
{
    siglongjmp(escape, number);
}

static NOINLINE void dive(void)
{
    if (forever)
        dive();
    steps--;
}

static NOINLINE void step(void)
{
    steps++;
}

static NOINLINE void survive(int offset)
{
    if (sigsetjmp(escape, 1) == 0) {
        *(volatile char *)alloca(offset) = 0;
        dive();
    }
    step();
}

static NOINLINE void crash(void)
{
    signal(SIGSEGV, SIG_DFL);
    dive();
}

int main(void)
{
    static char spare[64 * 1024];

    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){512 * 1024, 512 * 1024});
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 1; i <= 20; i++)
        survive(16 * i);
    printf("steps %d\n", steps);
    fflush(stdout);
    crash();
    return 0;
}
