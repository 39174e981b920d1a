dnl  mp_limb_t mpn_rsh1add_n(rp, up, vp, n) and its kin: see baseline/rsh1add_n.asm.
dnl  Each step sums a limb and finishes the one below it, with shifts that leave the flags alone.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry_in', %r8, `half', %r8, `sum', %r9,
          `joined', %r10, `one', %rax, `lowest', `-8(%rsp)')

define(`HALVE_START', `mov (up), sum
        TAKE_CARRY(ARGUMENTS)
        mov     $(1), DWORD(one)
        mov     $(63), DWORD(top_place)
        COMBINE (vp), sum
        mov     sum, lowest
        shrx    one, sum, half')

define(`HALVE_STEP', `mov LIMB(up, $1 + 1), sum
        COMBINE LIMB(vp, $1 + 1), sum
        shlx    top_place, sum, joined
        lea     (half,joined), joined
        mov     joined, LIMB(rp, $1)
        shrx    one, sum, half')

define(`HALVE_TOP', `adc half, half
        ror     half
        mov     half, LIMB(rp, $1 + 1)
        mov     lowest, %rax
        and     $(1), %eax
        KERNEL_RETURN')

dnl  RSH1ADD_N(name, instruction, argument_count)
define(`RSH1ADD_N', `define(`COMBINE', $2)define(`ARGUMENTS', $3)
ENTRY($1)
BODY($1, adx, $3, n)
REASSIGN(`top_place', %r11)
        dec     n
        jz      L(single)
        SHORT_CARRY_LOOP(n, `rp, up, vp', `HALVE_START', `HALVE_STEP', `HALVE_TOP')
        BRANCH(`KERNEL_SAVE(%rbx)
REASSIGN(`top_place', %rbx)
        LONG_CARRY_LOOP(n, `rp, up, vp', `HALVE_START', `HALVE_STEP', `HALVE_TOP')')
REASSIGN(`top_place', %r11)
L(single):
        HALVE_START
        HALVE_TOP(-1)')

RSH1ADD_N(rsh1add_n, adc, 4)
RSH1ADD_N(rsh1add_nc, adc, 5)
RSH1ADD_N(rsh1sub_n, sbb, 4)
RSH1ADD_N(rsh1sub_nc, sbb, 5)
