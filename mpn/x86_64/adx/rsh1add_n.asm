dnl  mp_limb_t mpn_rsh1add_n(rp, up, vp, n) and its kin: see baseline/rsh1add_n.asm.
dnl  Each step sums a limb and finishes the one below it, with shifts that leave the flags alone.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry_in', %r8, `half', %r8, `sum', %r9,
          `lowest', %rax, `joined', %r10, `one', %r11, `top_place', %rbx)

define(`HALVE_STEP', `mov LIMB(up, $1 + 1), sum
        COMBINE LIMB(vp, $1 + 1), sum
        shlx    top_place, sum, joined
        lea     (half,joined), joined
        mov     joined, LIMB(rp, $1)
        shrx    one, sum, half')

dnl  RSH1ADD_N(name, instruction, argument_count)
define(`RSH1ADD_N', `define(`COMBINE', $2)
ENTRY($1)
BODY($1, adx, $3, n)
        KERNEL_SAVE(top_place)
        mov     $(63), DWORD(top_place)
        mov     (up), lowest
        IF($3 == 5, `neg carry_in', `clc')
        $2      (vp), lowest
        sbb     sum, sum
        mov     lowest, half
        shr     half
        dec     n
        jz      L(top)
        CARRY_LOOP(n, `rp, up, vp', `mov $(1), DWORD(one)
        neg     sum', `HALVE_STEP')
        sbb     sum, sum
L(top):
        shl     $(63), sum
        or      half, sum
        mov     sum, (rp)
        and     $(1), DWORD(lowest)
        KERNEL_RETURN')

RSH1ADD_N(rsh1add_n, adc, 4)
RSH1ADD_N(rsh1add_nc, adc, 5)
RSH1ADD_N(rsh1sub_n, sbb, 4)
RSH1ADD_N(rsh1sub_nc, sbb, 5)
