/* A small program with what views must get right: a shared callee, recursion and a second thread. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static volatile unsigned long sink;

static NOINLINE void spin(unsigned long steps)
{
    while (steps--)
        sink++;
}

static NOINLINE void heavy(void)
{
    spin(8000000);
}

static NOINLINE void light(void)
{
    for (int i = 0; i < 100; i++)
        spin(10000); /* a hundred times */
}

static NOINLINE void descend(int depth)
{
    spin(50000);
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

static void *worker(void *unused)
{
    light();
    usleep(20000);
    return unused;
}

int main(void)
{
    pthread_t thread;

    heavy();
    light();
    descend(5);
    if (pthread_create(&thread, NULL, worker, NULL) != 0)
        return EXIT_FAILURE;
    return pthread_join(thread, NULL);
}
