dnl  mp_limb_t mpn_rsh1add_n(rp, up, vp, n) and its kin: see baseline/rsh1add_n.asm.
dnl  Each step sums a limb and finishes the one below it, with shifts that leave the flags alone.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry_in', %r8, `half', %r8, `sum', %r9,
          `joined', %r10, `one', %rax, `top_place', %rbx, `lowest', `-8(%rsp)',
          `saved_carry', %eax, `SUMS', `%r9, %r10, %rbx, %rbp')

define(`SET_SHIFTS', `mov $(1), DWORD(one)
        mov     $(63), DWORD(top_place)')

define(`HALVE_START', `mov (up), sum
        TAKE_CARRY(ARGUMENTS)
        SET_SHIFTS
        COMBINE (vp), sum
        mov     sum, lowest
        shrx    one, sum, half')

define(`HALVE_STEP', `mov LIMB(up, $1 + 1), sum
        COMBINE LIMB(vp, $1 + 1), sum
        shlx    top_place, sum, joined
        lea     (half,joined), joined
        mov     joined, LIMB(rp, $1)
        shrx    one, sum, half')

dnl  Four sums at once are cheaper to rotate through CF, from the top down.
define(`HALVE_FOUR', `FOR(`k', 0, 3, `mov LIMB(up, $1 + k + 1), PICK(k, SUMS)
        COMBINE LIMB(vp, $1 + k + 1), PICK(k, SUMS)')
        sbb     saved_carry, saved_carry
        add     half, half
        shr     PICK(3, SUMS)
FOR_DOWN(`k', 2, 0, `rcr PICK(k, SUMS)')
        rcr     half
        mov     half, LIMB(rp, $1)
FOR(`k', 0, 2, `mov PICK(k, SUMS), LIMB(rp, $1 + k + 1)')
        mov     PICK(3, SUMS), half
        neg     saved_carry')

define(`HALVE_EIGHT', `HALVE_FOUR(0)
        HALVE_FOUR(4)
        SET_SHIFTS')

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
        KERNEL_SAVE(%rbx, %rbp)
        dec     n
        jz      L(single)
        CARRY_LOOP(n, `rp, up, vp', `HALVE_START', `HALVE_STEP', `HALVE_TOP', , `HALVE_EIGHT')
L(single):
        HALVE_START
        HALVE_TOP(-1)')

RSH1ADD_N(rsh1add_n, adc, 4)
RSH1ADD_N(rsh1add_nc, adc, 5)
RSH1ADD_N(rsh1sub_n, sbb, 4)
RSH1ADD_N(rsh1sub_nc, sbb, 5)
