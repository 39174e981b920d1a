dnl  mp_limb_t mpn_add_n(rp, up, vp, n): {rp,n} = {up,n} + {vp,n}; returns the carry.
dnl  mpn_sub_n subtracts, and the _nc forms take a carry of 0 or 1 as well.
dnl  n >= 1. rp may lie at or below either source.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry_in', %r8, `sum', %r9, `next_sum', %r10)

dnl  COMBINE_STEP(offset), for CARRY_LOOP, with the instruction in COMBINE.
define(`COMBINE_STEP', `mov LIMB(up, $1), sum
        COMBINE LIMB(vp, $1), sum
        mov     sum, LIMB(rp, $1)')

define(`COMBINE_EIGHT', `FOR(`pair', 0, 3, `mov LIMB(up, 2 * pair), sum
        mov     LIMB(up, 2 * pair + 1), next_sum
        COMBINE LIMB(vp, 2 * pair), sum
        COMBINE LIMB(vp, 2 * pair + 1), next_sum
        mov     sum, LIMB(rp, 2 * pair)
        mov     next_sum, LIMB(rp, 2 * pair + 1)')')

dnl  TAKE_CARRY(argument_count) clears rax, and sets CF to the fifth argument if there is one.
define(`TAKE_CARRY', `xor %eax, %eax
        IF($1 == 5, `neg carry_in')')

define(`RETURN_CARRY', `setc %al
        KERNEL_RETURN')

dnl  ADD_N(name, instruction, argument_count)
define(`ADD_N', `define(`COMBINE', $2)
ENTRY($1, n)
BODY($1, x86_64, $3, n)
        CARRY_LOOP(16, n, `rp, up, vp', `TAKE_CARRY($3)', `COMBINE_STEP', `RETURN_CARRY', , `COMBINE_EIGHT')')

ADD_N(add_n, adc, 4)
ADD_N(add_nc, adc, 5)
ADD_N(sub_n, sbb, 4)
ADD_N(sub_nc, sbb, 5)
