/* One multiplication kernel, reached from mpz_mul and from mpf_mul.
 *
 * The integers make most of the calls and the floats take most of the time. gprof divides a function's time
 * among its callers by their numbers of calls, so it blames the integers. Compare:
 *
 *     limbtrace report --callers mpn_mul_basecase */
#include <gmp.h>
#include <stdio.h>

/* Both sizes lie below the thresholds for Toom-Cook and IFMA, so each product is one call of
 * mpn_mul_basecase. */
enum {
    INTEGER_LIMBS = 3,
    INTEGER_PRODUCTS = 200000,
    FLOAT_LIMBS = 10,
    FLOAT_PRODUCTS = 100000,
};

static void random_limbs(mpz_t number, gmp_randstate_t random, mp_bitcnt_t limb_count)
{
    mpz_urandomb(number, random, limb_count * GMP_NUMB_BITS);
    mpz_setbit(number, limb_count * GMP_NUMB_BITS - 1);
}

static void multiply_integers(const mpz_t left, const mpz_t right)
{
    mpz_t product;

    mpz_init(product);
    for (int i = 0; i < INTEGER_PRODUCTS; i++)
        mpz_mul(product, left, right);
    printf("%d products of %d limbs by mpz_mul\n", INTEGER_PRODUCTS, INTEGER_LIMBS);
    mpz_clear(product);
}

static void multiply_floats(const mpz_t left_digits, const mpz_t right_digits)
{
    mpf_t left, right, product;

    mpf_set_default_prec((mp_bitcnt_t)FLOAT_LIMBS * GMP_NUMB_BITS);
    mpf_inits(left, right, product, NULL);
    mpf_set_z(left, left_digits);
    mpf_set_z(right, right_digits);
    for (int i = 0; i < FLOAT_PRODUCTS; i++)
        mpf_mul(product, left, right);
    printf("%d products of %d limbs by mpf_mul\n", FLOAT_PRODUCTS, FLOAT_LIMBS);
    mpf_clears(left, right, product, NULL);
}

int main(void)
{
    gmp_randstate_t random;
    mpz_t left, right;

    gmp_randinit_default(random);
    mpz_inits(left, right, NULL);

    random_limbs(left, random, INTEGER_LIMBS);
    random_limbs(right, random, INTEGER_LIMBS);
    multiply_integers(left, right);

    random_limbs(left, random, FLOAT_LIMBS);
    random_limbs(right, random, FLOAT_LIMBS);
    multiply_floats(left, right);

    mpz_clears(left, right, NULL);
    gmp_randclear(random);
    return 0;
}
