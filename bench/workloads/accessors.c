/* Two phases that time themselves. One is written with small helpers, which the optimiser removes. The other
 * waits for divisions, which it cannot help. Prints "phase nanoseconds" lines. */
#include <stdio.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

enum { LENGTH = 1000, ROUNDS = 50000 };

static unsigned left[LENGTH], right[LENGTH];
static volatile unsigned long sink, modulus = 1000000007;

static inline unsigned element(const unsigned *vector, int index)
{
    return vector[index];
}

static inline unsigned multiply_add(unsigned sum, unsigned one, unsigned other)
{
    return sum + one * other;
}

static NOINLINE void dot(void)
{
    unsigned sum = 0;

    for (int i = 0; i < LENGTH; i++)
        sum = multiply_add(sum, element(left, i), element(right, i));
    left[sum % LENGTH] = right[sink++ % LENGTH] = sum + 1;
}

static NOINLINE void power(void)
{
    unsigned long value = sink + 2;

    for (int i = 0; i < LENGTH / 4; i++)
        value = value * value % modulus;
    sink = value;
}

static __attribute__((no_instrument_function)) void time_phase(const char *name, void (*phase)(void))
{
    struct timespec start, end;

    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int round = 0; round < ROUNDS; round++)
        phase();
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%s %ld\n", name, (end.tv_sec - start.tv_sec) * 1000000000L + end.tv_nsec - start.tv_nsec);
}

int main(void)
{
    time_phase("dot", dot);
    time_phase("power", power);
    return 0;
}
