/*
 * What a program can see of its own state stays the same while the tree grows:
 * descriptors, the signal mask, handlers and pending signals. It also closes
 * every descriptor and leaves its directory, as a daemon would.
 *
 * exit: 0
 * path: main;show 2
 * path: main;sort;compare;weigh 2
 * calls: compare 1
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void show(void)
{
    sigset_t blocked, pending;

    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;

        sigaction(number, NULL, &action);
        printf("%d%d%d ", sigismember(&blocked, number), sigismember(&pending, number),
               action.sa_handler != SIG_DFL);
    }
    for (int descriptor = 0; descriptor < 1100; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("open %d\n", descriptor);
}

static NOINLINE int weigh(const void *item)
{
    return *(const int *)item;
}

static NOINLINE int compare(const void *one, const void *other)
{
    return weigh(one) - weigh(other);
}

static NOINLINE void sort(void)
{
    int items[] = {2, 1};

    qsort(items, 2, sizeof *items, compare);
}

int main(void)
{
    sigset_t held;

    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &held, NULL);
    raise(SIGPIPE);
    raise(SIGXFSZ);
    show();
    for (int descriptor = 2; descriptor < 1100; descriptor++)
        close(descriptor);
    if (chdir("/") != 0)
        return 1;
    sort();
    show();
    return 0;
}
