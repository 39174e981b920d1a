/* gmp_jobs powm|powm_sec|gcd BITS COUNT
 *
 * Repeats one operation on seeded random numbers of that many bits, and prints a digest of the results. */
#include <err.h>
#include <gmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: gmp_jobs powm|powm_sec|gcd BITS COUNT");

    mp_bitcnt_t bits = strtoul(argv[2], NULL, 10);
    unsigned long digest = 0;
    gmp_randstate_t random;
    mpz_t a, b, odd, result;

    gmp_randinit_default(random);
    mpz_inits(a, b, odd, result, NULL);
    for (long count = strtol(argv[3], NULL, 10); count > 0; count--) {
        mpz_urandomb(a, random, bits);
        mpz_urandomb(b, random, bits);
        mpz_urandomb(odd, random, bits);
        mpz_setbit(odd, 0);
        if (strcmp(argv[1], "powm") == 0)
            mpz_powm(result, a, b, odd);
        else if (strcmp(argv[1], "powm_sec") == 0)
            mpz_powm_sec(result, a, b, odd);
        else if (strcmp(argv[1], "gcd") == 0)
            mpz_gcd(result, a, b);
        else
            errx(2, "there is no job named %s", argv[1]);
        digest = digest * 31 + mpz_fdiv_ui(result, ~0UL);
    }
    printf("%016lx\n", digest);
    mpz_clears(a, b, odd, result, NULL);
    gmp_randclear(random);
    return 0;
}
