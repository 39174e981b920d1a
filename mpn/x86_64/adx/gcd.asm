dnl  mpn_gcd_11 and mpn_gcd_22 with shrx and shlx: see baseline/gcd.asm.

GCD_REGISTERS
ENTRY(gcd_11)
GCD_11(adx)
ENTRY(gcd_22)
GCD_22(adx)
