/* The cost of one traced call to a kernel, which also gives its operand size: prints the best nanoseconds per
 * call. */
#include <gmp.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 20, STEPS = 25000, CALLS_PER_STEP = 4, LIMBS = 4 };

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    mp_limb_t result[LIMBS], left[LIMBS] = {1}, right[LIMBS] = {2};
    double best = INFINITY;

    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();

        for (int step = 0; step < STEPS; step++) {
            mpn_add_n(result, left, right, 1 + step % LIMBS);
            mpn_sub_n(result, left, right, 2);
            mpn_lshift(result, left, 2, 1);
            mpn_mul_1(result, left, 2, 3);
        }
        best = fmin(best, (now_ns() - start) / (STEPS * CALLS_PER_STEP));
    }
    printf("best %.2f\n", best);
    return 0;
}
