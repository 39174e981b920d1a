/* Fibers on a switch that has no unwind tables, as many coroutine libraries' have none. x86-64 only. */
#include "cases.h"

#include <pthread.h>

enum { STACK_WORDS = 8192, SAVED_REGISTERS = 6 };

struct fiber {
    struct limbtrace_fiber traced;
    void **stack_pointer;
    _Alignas(16) void *stack[STACK_WORDS];
};

void swap_stacks(void ***from, void **to);
void begin_fiber(void);
__asm__(".text\n"
        "swap_stacks: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n"
        "begin_fiber: call *%r15; ud2");

static struct fiber fibers[2], *running;
static void **scheduler;

NOINLINE void yield(void)
{
    limbtrace_switch_fiber(NULL);
    swap_stacks(&running->stack_pointer, scheduler);
}

NOINLINE void resume(struct fiber *fiber)
{
    running = fiber;
    limbtrace_switch_fiber(&fiber->traced);
    swap_stacks(&scheduler, fiber->stack_pointer);
}

NOINLINE void produce(void)
{
    for (;;) {
        leaf();
        yield();
    }
}

NOINLINE void wait_for_input(void)
{
    yield();
    leaf();
}

NOINLINE void consume(void)
{
    for (;;)
        wait_for_input();
}

UNTRACED void create(struct fiber *fiber, void (*function)(void))
{
    fiber->traced = (struct limbtrace_fiber){0};
    fiber->stack_pointer = fiber->stack + STACK_WORDS - 1 - SAVED_REGISTERS;
    fiber->stack_pointer[0] = (void *)function;
    fiber->stack_pointer[SAVED_REGISTERS] = (void *)begin_fiber;
}

NOINLINE void interleave(void)
{
    create(&fibers[0], produce);
    create(&fibers[1], consume);
    for (int round = 0; round < 3; round++) {
        resume(&fibers[0]);
        resume(&fibers[1]);
        sleep_ms(100);
    }
    create(&fibers[0], consume);
    resume(&fibers[0]);
}

NOINLINE void *borrow(void *fiber)
{
    resume(fiber);
    return NULL;
}

NOINLINE void migrate(void)
{
    pthread_t thread;

    create(&fibers[0], consume);
    resume(&fibers[0]);
    CHECK(pthread_create(&thread, NULL, borrow, &fibers[0]) == 0);
    pthread_join(thread, NULL);
    resume(&fibers[0]);
}

int main(int argc, char **argv)
{
    CASE(interleave)
    CASE(migrate)
    return 0;
}
