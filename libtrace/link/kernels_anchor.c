/* Linked into every program that names -llimbtrace-mpn or -llimbtrace-mpn-instrument.
 *
 * Most programs call mpz_mul and never a kernel, so --as-needed would drop the library that is there to take
 * over libgmp's own calls. The first reference keeps the stub that install-name may add, the second the
 * library itself. */

void __gmpn_add_n(void);
void __gmpn_sub_n(void);

__attribute__((used, retain)) static void (*const needed[])(void) = {__gmpn_add_n, __gmpn_sub_n};
