/* products
 *
 * Multiplies and squares at sizes from GMP's basecase to its FFT, and prints a digest of each result. */
#include <gmp.h>
#include <stdio.h>

enum { MAX_LIMBS = 12000 };

int main(void)
{
    static const long sizes[] = {3, 32, 96, 700, MAX_LIMBS};
    static const mp_limb_t prime = 0xffffffffffffffc5;
    static mp_limb_t r[2 * MAX_LIMBS], u[MAX_LIMBS], v[MAX_LIMBS];

    for (long i = 0; i < MAX_LIMBS; i++) {
        u[i] = (i + 1) * 0x9e3779b97f4a7c15;
        v[i] = u[i] * u[i];
    }
    for (const long *n = sizes; n < sizes + sizeof sizes / sizeof *sizes; n++) {
        mpn_mul_n(r, u, v, *n);
        printf("%lx ", mpn_mod_1(r, 2 * *n, prime));
        mpn_sqr(r, u, *n);
        printf("%lx ", mpn_mod_1(r, 2 * *n, prime));
        printf("%lx ", mpn_mul(r, u, *n, v, *n / 2));
        printf("%lx\n", mpn_mod_1(r, *n + *n / 2, prime));
    }
    return 0;
}
