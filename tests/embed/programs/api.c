/* Zones, thread names and the walk. It is both C99 and C++. */
#include "cases.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>

NOINLINE int leave_early(int round)
{
    LIMBTRACE_ZONE("whole");
    for (int step = 0;; step++) {
        LIMBTRACE_SIZED_ZONE("step", 10 * (size_t)(step + 1));
        if (step == round)
            return step;
        leaf();
    }
}

NOINLINE void zones(void)
{
    for (int round = 0; round < 3; round++)
        leave_early(round);
    LIMBTRACE_ZONE("odd \"name\", 100%");
    sleep_ms(10);
}

#ifndef __cplusplus
static jmp_buf target;
#endif

NOINLINE void give_up(void)
{
    LIMBTRACE_ZONE("abandoned");
#ifdef __cplusplus
    throw 1;
#else
    longjmp(target, 1);
#endif
}

NOINLINE void unwinding(void)
{
    LIMBTRACE_ZONE("guard");
    for (volatile int round = 0; round < 3; round = round + 1) {
#ifdef __cplusplus
        try {
            give_up();
        } catch (int) {
        }
#else
        if (!setjmp(target))
            give_up();
#endif
        LIMBTRACE_ZONE("after");
    }
}

NOINLINE void *named(void *name)
{
    CHECK(limbtrace_name_thread((const char *)name) == 0);
    LIMBTRACE_ZONE("work");
    return NULL;
}

NOINLINE void names(void)
{
    static char longest[65];
    pthread_t thread;

    memset(longest, 'x', 64);
    CHECK(limbtrace_name_thread(longest) == ERANGE && limbtrace_name_thread("") == EINVAL);
    CHECK(pthread_create(&thread, NULL, named, longest + 1) == 0);
    pthread_join(thread, NULL);
    named((void *)"a name of more than fifteen bytes");
}

/* The walk's own calls would change what it sees. */
UNTRACED int print_context(const struct limbtrace_context *context, void *left)
{
    printf("%s %u %s %llu %llu %llu\n", context->thread_name, context->depth, context->name,
           (unsigned long long)context->calls, (unsigned long long)context->total_ns,
           (unsigned long long)context->self_ns);
    CHECK((uintptr_t)context->function != (uintptr_t)leaf || !strcmp(context->name, "leaf"));
    return --*(int *)left == 0 ? -7 : 0;
}

NOINLINE void walk(void)
{
    int left = 100;

    limbtrace_name_thread("walker");
    unwinding();
    limbtrace_reset();
    for (int round = 0; round < 3; round++)
        leave_early(round);
    sleep_ms(10);
    CHECK(limbtrace_walk(print_context, &left) == 0);
    left = 1;
    CHECK(limbtrace_walk(print_context, &left) == -7 && limbtrace_walk(NULL, NULL) == EINVAL);
}

int main(int argc, char **argv)
{
    CASE(zones)
    CASE(unwinding)
    CASE(names)
    CASE(walk)
    return 0;
}
