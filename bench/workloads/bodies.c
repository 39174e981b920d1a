/* Calls one small function in a loop and prints the nanoseconds that each turn took.
 * Arguments: latency|throughput STEPS CALLS. In the first kind each step waits for the one before, which lets
 * the processor run hooks meanwhile. The second keeps it busy. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

static volatile unsigned long sink;

NOINLINE void latency(long steps)
{
    unsigned long state = sink;

    while (steps-- > 0) {
        state = state * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(state));
    }
    sink = state;
}

NOINLINE void throughput(long steps)
{
    unsigned long a = 1, b = 2, c = 3, d = 4, e = 5;

    while (steps-- > 0) {
        for (int i = 0; i < 2; i++) {
            a += steps, b ^= steps, c -= steps, d |= steps, e += steps;
            __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e));
        }
    }
}

NOINLINE void repeat(void (*body)(long), long steps, long calls)
{
    while (calls-- > 0)
        body(steps);
}

UNTRACED int main(int argc, char **argv)
{
    struct timespec start, end;

    if (argc != 4)
        return 2;

    long calls = strtol(argv[3], NULL, 10);

    clock_gettime(CLOCK_MONOTONIC, &start);
    repeat(argv[1][0] == 'l' ? latency : throughput, strtol(argv[2], NULL, 10), calls);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.2f\n", ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
                         (double)calls);
    return 0;
}
