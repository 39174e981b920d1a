/* factor NUMBER B1
 *
 * Runs GMP-ECM's library on a fixed series of curves until one finds a factor, and prints their residues. */
#include <ecm.h>
#include <stdlib.h>

enum { FIRST_SIGMA = 12345, MAX_CURVES = 100 };

int main(int argc, char **argv)
{
    int found = 0;
    mpz_t number, factor;

    mpz_inits(number, factor, NULL);
    if (argc != 3 || mpz_set_str(number, argv[1], 10) != 0)
        return 2;
    for (int curve = 0; !found && curve < MAX_CURVES; curve++) {
        ecm_params parameters;

        ecm_init(parameters);
        parameters->param = ECM_PARAM_SUYAMA;
        mpz_set_ui(parameters->sigma, FIRST_SIGMA + curve);
        found = ecm_factor(factor, number, strtod(argv[2], NULL), parameters);
        gmp_printf("%Zx %Zd\n", parameters->x, factor);
        ecm_clear(parameters);
    }
    mpz_clears(number, factor, NULL);
    return found <= 0;
}
