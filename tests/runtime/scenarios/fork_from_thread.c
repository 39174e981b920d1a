/*
 * A thread forks while another is busy in the hooks. Each child goes on under
 * the forking thread's frames, and starts a thread of its own.
 *
 * flags: -pthread
 * exit: 0
 * path: forker 1
 * path: forker;spawn 20
 * path: forker;spawn;in_child 20
 * path: forker;spawn;in_child;step 200
 * path: helper;step 20
 * calls: main 1
 * absent: main;spin;in_child
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static atomic_int done, steps;

static NOINLINE void step(void)
{
    steps++;
}

static NOINLINE void *helper(void *unused)
{
    step();
    return unused;
}

static NOINLINE void in_child(void)
{
    pthread_t thread;

    for (int i = 0; i < 10; i++)
        step();
    pthread_create(&thread, NULL, helper, NULL);
    pthread_join(thread, NULL);
}

static NOINLINE int spawn(void)
{
    int status;

    if (fork() == 0) {
        in_child();
        _exit(1);
    }
    wait(&status);
    return WEXITSTATUS(status);
}

static NOINLINE void *forker(void *children)
{
    for (int i = 0; i < 20; i++)
        *(int *)children += spawn();
    done = 1;
    return NULL;
}

static NOINLINE void spin(void)
{
    step();
}

int main(void)
{
    pthread_t thread;
    int children = 0;

    pthread_create(&thread, NULL, forker, &children);
    while (!done)
        spin();
    pthread_join(thread, NULL);
    printf("children %d\n", children);
    return 0;
}
