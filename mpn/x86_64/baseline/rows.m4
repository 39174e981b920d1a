dnl  One limb of a row of products, for EACH_LIMB: rp[i] = up[i] * v + carry, or rp[i] plus or minus that.
dnl  Only the last addition waits for the limb before.

define(`MUL_STEP', `mov LIMB(up, $1, i), %rax
        mul     v
        add     carry, %rax
        adc     $(0), %rdx
        mov     %rax, LIMB(rp, $1, i)
        mov     %rdx, carry')

dnl  ACCUMULATE_STEP(offset, instruction, multiplicand, addend [, `code that changes sum'])
define(`ACCUMULATE_STEP', `mov LIMB($3, $1, i), %rax
        mul     v
        mov     LIMB($4, $1, i), sum
        $5
        $2      %rax, sum
        adc     $(0), %rdx
        $2      carry, sum
        adc     $(0), %rdx
        mov     sum, LIMB(rp, $1, i)
        mov     %rdx, carry')
define(`ADDMUL_STEP', `ACCUMULATE_STEP($1, add, up, rp)')
define(`SUBMUL_STEP', `ACCUMULATE_STEP($1, sub, up, rp)')

dnl  ROW(name, negative_length, `STEP') runs a row that ends at rp and up, starting with no carry.
define(`ROW', `mov $2, i
        xor     DWORD(carry), DWORD(carry)
        EACH_LIMB($1, i, `$3')')
