/* constants BITS
 *
 * Prints, through MPFR, some constants and functions of them to that many bits. */
#include <stdio.h>

#include <mpfr.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int (*const functions[])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {mpfr_sqrt, mpfr_exp,  mpfr_log, mpfr_sin,
                                                                   mpfr_atan, mpfr_cbrt, mpfr_erf};
    mpfr_t x;

    if (argc != 2)
        return 2;
    mpfr_init2(x, strtol(argv[1], NULL, 10));
    mpfr_const_euler(x, MPFR_RNDN);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        functions[i](x, x, MPFR_RNDN);
        mpfr_printf("%Re\n", x);
    }
    mpfr_clear(x);
    return 0;
}
