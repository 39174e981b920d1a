/* Tiny calls in THREADS threads at once. Each prints the nanoseconds per call of its best round. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 64, ROUNDS = 40, CALLS = 100000 };

static __thread volatile unsigned long sink;

static __attribute__((noinline)) void add_one(void)
{
    sink++;
}

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *make_calls(void *unused)
{
    double best_ns = 1e99;

    for (int round = 0; round < ROUNDS; round++) {
        double ns = -now_ns();

        for (int i = 0; i < CALLS; i++)
            add_one();
        ns += now_ns();
        best_ns = ns < best_ns ? ns : best_ns;
    }
    printf("%.2f\n", best_ns / CALLS);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

    if (count < 1 || count > MOST_THREADS)
        return 2;
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, make_calls, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
