dnl  mp_limb_t mpn_rsh1add_n(rp, up, vp, n): {rp,n} = ({up,n} + {vp,n}) >> 1; returns the bit shifted out.
dnl  The carry becomes the top bit. mpn_rsh1sub_n subtracts, and the _nc forms take a carry of 0 or 1 as well.
dnl  n >= 1. rp may lie at or below either source.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `i', %rcx, `carry', %r8, `sum', %r9, `sum_below', %r10)

define(`SUM_LIMB', `mov LIMB(up, $1, i), sum
        neg     carry
        COMBINE LIMB(vp, $1, i), sum
        sbb     carry, carry')

define(`SUM_AND_HALVE_STEP', `SUM_LIMB($1)
        shrd    $(1), sum, sum_below
        mov     sum_below, LIMB(rp, $1 - 1, i)
        mov     sum, sum_below')

dnl  RSH1ADD_N(name, instruction, argument_count)
define(`RSH1ADD_N', `define(`COMBINE', $2)
BODY($1, x86_64, $3, i)
        IF($3 == 4, `xor DWORD(carry), DWORD(carry)')
        ADVANCE_BY(i, 0, rp, up, vp)
        neg     i
        SUM_LIMB(0)
        mov     sum, sum_below
        mov     sum, %rax
        and     $(1), %eax
        inc     i
        EACH_LIMB(halve, i, `SUM_AND_HALVE_STEP')
        shrd    $(1), carry, sum_below
        mov     sum_below, LIMB(rp, -1)
        KERNEL_RETURN')

RSH1ADD_N(rsh1add_n, adc, 4)
RSH1ADD_N(rsh1add_nc, adc, 5)
RSH1ADD_N(rsh1sub_n, sbb, 4)
RSH1ADD_N(rsh1sub_nc, sbb, 5)
