/* Makes GMP use each of its algorithms on operands of at most LIMBS limbs. */
#include <gmp.h>

enum { LIMBS = 12000 };

int main(void)
{
    gmp_randstate_t random;
    mpz_t a, b, c, d;

    gmp_randinit_default(random);
    mpz_inits(a, b, c, d, NULL);
    for (mp_bitcnt_t limbs = 1; limbs <= LIMBS; limbs += limbs / 2 + 1) {
        mpz_rrandomb(a, random, limbs * GMP_LIMB_BITS);
        mpz_urandomb(b, random, limbs * GMP_LIMB_BITS * 3 / 4);
        mpz_setbit(b, 0);
        mpz_mul(c, a, a);
        mpz_mul(c, a, b);
        mpz_divexact(d, c, b);
        mpz_tdiv_qr(c, d, c, a);
        mpz_tdiv_q(c, a, b);
        mpz_tdiv_q_ui(c, a, mpz_tdiv_ui(b, 1000003) + 3);
        mpz_sqrtrem(c, d, a);
        mpz_root(c, a, 3);
        mpz_xor(c, a, b);
        if (limbs < 1500) {
            mpz_gcdext(c, d, NULL, a, b);
            mpz_gcd(c, a, b);
            mpz_set_si(d, 65537 + mpz_jacobi(a, b) + mpz_divisible_p(a, b));
            mpz_powm(c, a, d, b);
            mpz_powm_sec(c, a, d, b);
        }
    }
    mpz_clears(a, b, c, d, NULL);
    gmp_randclear(random);
    return 0;
}
