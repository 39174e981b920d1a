dnl  mp_limb_t mpn_rsh1add_n(rp, up, vp, n): {rp,n} = ({up,n} + {vp,n}) >> 1; returns the bit shifted out.
dnl  The carry becomes the top bit. mpn_rsh1sub_n subtracts, and the _nc forms take a carry of 0 or 1 as well.
dnl  n >= 1. rp may lie at or below either source. Adds on the way up and rotates on the way down.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry_in', %r8, `sum', %r9, `limbs_left', %r10)

define(`GO_AND_HALVE', `ADVANCE($1, rp)
        jmp     L(halve)')

dnl  RSH1ADD_N(name, instruction, argument_count)
define(`RSH1ADD_N', `define(`COMBINE', $2)
BODY($1, x86_64, $3, n)
        mov     n, limbs_left
        CARRY_LOOP(n, `rp, up, vp', `TAKE_CARRY($3)', `COMBINE_STEP', `GO_AND_HALVE')
L(halve):
        rcrq    (rp)
        ADVANCE(-1, rp)
        dec     limbs_left
        jnz     L(halve)
        RETURN_CARRY')

RSH1ADD_N(rsh1add_n, adc, 4)
RSH1ADD_N(rsh1add_nc, adc, 5)
RSH1ADD_N(rsh1sub_n, sbb, 4)
RSH1ADD_N(rsh1sub_nc, sbb, 5)
