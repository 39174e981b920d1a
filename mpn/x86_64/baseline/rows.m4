dnl  One limb of a row of products, for EACH_LIMB: rp[i] = up[i] * v + carry, or rp[i] plus or minus that.
dnl  Only the last addition waits for the limb before.

define(`MUL_STEP', `mov LIMB(up, $1, i), %rax
        mul     v
        add     carry, %rax
        adc     $(0), %rdx
        mov     %rax, LIMB(rp, $1, i)
        mov     %rdx, carry')

define(`ACCUMULATE_STEP', `mov LIMB(up, $2, i), %rax
        mul     v
        mov     LIMB(rp, $2, i), sum
        $1      %rax, sum
        adc     $(0), %rdx
        $1      carry, sum
        adc     $(0), %rdx
        mov     sum, LIMB(rp, $2, i)
        mov     %rdx, carry')
define(`ADDMUL_STEP', `ACCUMULATE_STEP(add, $1)')
define(`SUBMUL_STEP', `ACCUMULATE_STEP(sub, $1)')

dnl  ROW(name, negative_length, `STEP') runs a row that ends at rp and up, starting with no carry.
define(`ROW', `mov $2, i
        xor     DWORD(carry), DWORD(carry)
        EACH_LIMB($1, i, `$3')')
