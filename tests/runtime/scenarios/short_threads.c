/*
 * Three thousand threads on 32 KB stacks, more than are kept apart. Half leave
 * by pthread_exit.
 *
 * flags: -pthread
 * exit: 0
 * path: task 3000
 * path: task;step 9000
 * path: task;quit 1500
 * absent: task;task
 * absent: task;quit;task
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

enum { AT_ONCE = 6 };

static atomic_int steps;

static NOINLINE void step(void)
{
    steps++;
}

static NOINLINE void quit(void)
{
    pthread_exit(NULL);
}

static NOINLINE void *task(void *leave_early)
{
    for (int i = 0; i < 3; i++)
        step();
    if (leave_early)
        quit();
    return NULL;
}

int main(void)
{
    pthread_attr_t small;
    pthread_t threads[AT_ONCE];

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 32 * 1024);
    for (int round = 0; round < 3000 / AT_ONCE; round++) {
        for (int i = 0; i < AT_ONCE; i++)
            pthread_create(&threads[i], &small, task, i % 2 ? &small : NULL);
        for (int i = 0; i < AT_ONCE; i++)
            pthread_join(threads[i], NULL);
    }
    printf("steps %d\n", steps);
    return 0;
}
