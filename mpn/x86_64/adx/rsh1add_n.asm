dnl  mp_limb_t mpn_rsh1add_n(rp, up, vp, n) and its kin: see baseline/rsh1add_n.asm.
dnl  Short operands are summed a few limbs at a time and halved with rcr, which takes the fewest instructions.
dnl  For long ones a step sums a limb and finishes the one below it, with shifts that leave the flags alone.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry_in', %r8, `half', %r8, `sum', %r9,
          `joined', %r10, `one', %rax, `top_place', %rbx, `lowest', `-8(%rsp)')

define(`HELD', `PICK(($1) % 5, %r9, %r10, %r11, %rcx, %r8)')

dnl  ROTATE_DOWN(top offset, bottom offset) halves and stores those sums, from CF and into it.
define(`ROTATE_DOWN', `FOR_DOWN(`k', $1, $2, `rcr HELD(k)')
FOR(`k', $2, $1, `mov HELD(k), LIMB(rp, k)')')

dnl  When every register holds a sum, the four lowest are finished, while the carry waits in rax. The first time,
dnl  the bit that falls out of them takes its place, as bit 31.
define(`MAKE_ROOM', `adc %rax, %rax
        bt      $(0), HELD($1 - 1)
        ROTATE_DOWN($1 - 2, $1 - 5)
        IF($1 == 5, `rcr %eax', `shr %rax')')

define(`HOLD_STEP', `IF($1 > 1 && $1 % 4 == 1, `MAKE_ROOM($1)')
        mov     LIMB(up, $1), HELD($1)
        COMBINE LIMB(vp, $1), HELD($1)')

define(`HOLD_FINISH', `ROTATE_DOWN($1, IF($1 < 5, 0, ($1 - 1) / 4 * 4))
        IF($1 < 5, `setc %al', `shr $(31), %eax')
        KERNEL_RETURN')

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
ENTRY($1, n)
BODY($1, adx, $3, n)
        SHORT_CARRY_LOOP(24, n, , `TAKE_CARRY($3)', `HOLD_STEP', `HOLD_FINISH')
        dec     n
        KERNEL_SAVE(top_place)
        LONG_CARRY_LOOP(n, `rp, up, vp', `HALVE_START', `HALVE_STEP', `HALVE_TOP')')

RSH1ADD_N(rsh1add_n, adc, 4)
RSH1ADD_N(rsh1add_nc, adc, 5)
RSH1ADD_N(rsh1sub_n, sbb, 4)
RSH1ADD_N(rsh1sub_nc, sbb, 5)
