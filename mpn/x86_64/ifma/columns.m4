dnl  A product is made a column at a time. Column k is the result's vector k, and sums the tiles U[i] * V[j] with
dnl  i + j = k. A tile multiplies a vector of U by each digit s of a vector of V: the low halves go to SUM(s) and
dnl  the high halves to SUM(s + 1). SUM(s) belongs s lanes further up, and is moved there once for the column:
dnl
dnl                     column k + 1    |       column k
dnl      SUM(0)                         | 7  6  5  4  3  2  1  0
dnl      SUM(1)                       7 | 6  5  4  3  2  1  0
dnl      SUM(2)                    7  6 | 5  4  3  2  1  0
dnl      SUM(8)  7  6  5  4  3  2  1  0 |
dnl
dnl  So the inner loop has no shuffle and no unaligned load. A lane holds 4,096 halves before it overflows.

define(`SUM', `Z($1)')
define(`SUM_BELOW', `Z(8 + $1)')
define(`U_DIGITS', %zmm16)
define(`V_DIGIT', %zmm17)
define(`COLUMN', %zmm18)

define(`START_COLUMNS', `START_PACKING
FOR(`s', 0, 15, `CLEAR(Z(s))')')

dnl  TILE(v pointer [, name]) multiplies by U_DIGITS. Entered at L(name`'s), it leaves out the digits above s.
define(`TILE', `FOR_DOWN(`s', 7, 0, `ifelse(`$2', , , `L($2`'s):')
        vpbroadcastq LIMB($1, s), V_DIGIT
        vpmadd52huq V_DIGIT, U_DIGITS, SUM(s + 1)
        vpmadd52luq V_DIGIT, U_DIGITS, SUM(s)')')

dnl  TOP_TILE_ADDRESS(name, limbs, register) finds where to enter a tile for V's top vector.
define(`TOP_TILE_ADDRESS', `TOP_DIGIT($2, $3)
        and     $(7), DWORD($3)
        CASE_ADDRESS($1, $3, scratch, 0, 7)')

dnl  END_COLUMN(place for SUM(8)) leaves the column's bytes in COLUMN, and the sums ready for the next.
define(`END_COLUMN', `FOR(`s', 1, 7, `valignq $(8 - s), SUM_BELOW(s), SUM(s), SUM_BELOW(s)')
        vpaddq  SUM_BELOW(7), SUM_BELOW(6), SUM_BELOW(6)
        vpaddq  SUM_BELOW(5), SUM_BELOW(4), SUM_BELOW(4)
        vpaddq  SUM_BELOW(3), SUM_BELOW(2), SUM_BELOW(2)
        vpaddq  SUM_BELOW(1), SUM(0), COLUMN
        vpaddq  SUM_BELOW(6), SUM_BELOW(4), SUM_BELOW(4)
        vpaddq  SUM_BELOW(2), COLUMN, COLUMN
        vpaddq  SUM_BELOW(4), COLUMN, COLUMN
        vmovdqa64 SUM(8), $1
        CLEAR(SUM(8))
FOR(`s', 1, 7, `vmovdqa64 SUM(s), SUM_BELOW(s)
        CLEAR(SUM(s))')
        PACK(COLUMN)')
