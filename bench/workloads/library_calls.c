/* The time of two very short calls into GMP, one of which has an operand size. Prints "function ns" lines. */
#include <gmp.h>
#include <stdio.h>
#include <time.h>

enum { BATCHES = 100, CALLS = 1000, LIMBS = 4 };

static long now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static long least(long one, long other)
{
    return one < other ? one : other;
}

int main(void)
{
    mp_limb_t sum[LIMBS], addend[LIMBS] = {1};
    long swap_ns = 1L << 60, add_ns = swap_ns;
    mpz_t a, b;

    mpz_inits(a, b, NULL);
    for (int batch = 0; batch < BATCHES; batch++) {
        long start = now_ns();
        for (int i = 0; i < CALLS; i++)
            mpz_swap(a, b);
        long middle = now_ns();
        for (int i = 0; i < CALLS; i++)
            mpn_add_n(sum, addend, addend, LIMBS);
        add_ns = least(add_ns, now_ns() - middle);
        swap_ns = least(swap_ns, middle - start);
    }
    printf("mpz_swap %.2f\nmpn_add_n %.2f\n", (double)swap_ns / CALLS, (double)add_ns / CALLS);
    mpz_clears(a, b, NULL);
    return 0;
}
