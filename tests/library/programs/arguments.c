/* Passes every kind of argument, on the slow path and then on the fast one, and prints the results. */
#include "specimen.h"

#include <complex.h>
#include <errno.h>
#include <stdio.h>

#define TWO(n) (long)(n), (n) + 0.25, (long)(n) + 1, (n) + 0.5
#define TEN(n) TWO(n), TWO((n) + 2), TWO((n) + 4), TWO((n) + 6), TWO((n) + 8)
#define FIFTY(n) TEN(n), TEN((n) + 10), TEN((n) + 20), TEN((n) + 30), TEN((n) + 40)
#define NINE(v) (v), (v) + 1, (v) + 2, (v) + 3, (v) + 4, (v) + 5, (v) + 6, (v) + 7, (v) + 8

__attribute__((target("avx"))) static void pass_256(void)
{
    __m256d value = {1, 20, 300, 4000}, result = weigh_256(NINE(value));

    printf("256: %g %g %g %g\n", result[0], result[1], result[2], result[3]);
}

__attribute__((target("avx512f"))) static void pass_512(void)
{
    __m512d value = {1, 20, 300, 4000, 5, 60, 700, 8000}, result = weigh_512(NINE(value));

    printf("512: %g %g %g %g\n", result[0], result[3], result[4], result[7]);
}

static void pass_scalars(void)
{
    static struct large large = {{[0] = 1, [500] = 2, [999] = 3}};
    struct large reversed = reverse(large);
    __int128 wide = square(0x123456789abcdef);
    long double _Complex extended = swap_parts(1.0L / 3 + 2.0L / 7 * I);
    double _Complex pair = rotate(1.5 + 2.5 * I);

    printf("%ld %g %.17g\n", weigh_integers(NINE(10)), weigh_doubles(NINE(0.5)),
           weigh_pairs(200, FIFTY(0), FIFTY(50), FIFTY(100), FIFTY(150)));
    printf("%ld %ld %ld\n", reversed.words[0], reversed.words[499], reversed.words[999]);
    printf("%lx %lx %La %La %g %g\n", (long)(wide >> 64), (long)wide, creall(extended), cimagl(extended),
           creal(pair), cimag(pair));
    errno = EDOM;

    int old = exchange_errno(ERANGE);

    printf("%d %d %ld\n", old, errno, chosen_at_load(5));
}

int main(void)
{
    for (volatile int round = 0; round < 3; round++) {
        if (__builtin_cpu_supports("avx"))
            pass_256();
        if (__builtin_cpu_supports("avx512f"))
            pass_512();
        pass_scalars();
    }
    return 0;
}
