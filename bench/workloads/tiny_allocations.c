/* Prints the best nanoseconds for a malloc and a free, with a thousand blocks alive. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 30, STEPS = 20000, BLOCKS = 1000 };

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    static void *volatile blocks[BLOCKS];
    double best = 1e99;

    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();

        for (size_t step = 0; step < STEPS; step++) {
            free(blocks[step % BLOCKS]);
            blocks[step % BLOCKS] = malloc(16 + step % 200);
        }

        double each = (now_ns() - start) / STEPS;

        best = each < best ? each : best;
    }
    printf("best %.2f\n", best);
    return 0;
}
