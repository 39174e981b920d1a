dnl  mp_limb_t mpn_addlsh_n(rp, up, vp, n, bits) and its kin: see baseline/addlsh_n.asm.
dnl  shlx, shrx and lea leave the flags alone, so one carry chain runs through the shifts.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `shifted', %r9, `sum', %r10, `other_bits', %r11,
          `bits', %rbx)

dnl  A step leaves the bits that it shifts out in TOP(offset), so the last one leaves them in rax.
define(`TOP', `PICK(($1) & 1, %r8, %rax)')

define(`SHIFT_LIMB', `mov LIMB(vp, $1), shifted
        shrx    other_bits, shifted, TOP($1)
ifelse(BITS, , `shlx bits, shifted, shifted
        lea     (TOP($1 - 1),shifted), shifted', `lea (TOP($1 - 1),shifted,eval(1 << BITS)), shifted')')

define(`SHIFT_ADD_STEP', `SHIFT_LIMB($1)
        adc     LIMB(up, $1), shifted
        mov     shifted, LIMB(rp, $1)')

define(`SHIFT_RSB_STEP', `SHIFT_LIMB($1)
        sbb     LIMB(up, $1), shifted
        mov     shifted, LIMB(rp, $1)')

define(`SHIFT_SUB_STEP', `SHIFT_LIMB($1)
        mov     LIMB(up, $1), sum
        sbb     shifted, sum
        mov     sum, LIMB(rp, $1)')

dnl  ADDLSH_N(name, bits or nothing, `STEP', instruction that folds in the last carry)
define(`ADDLSH_N', `define(`BITS', $2)
ENTRY($1)
BODY($1, adx, ifelse($2, , 5, 4), n)
ifelse($2, , `KERNEL_SAVE(bits)
        mov     %r8d, DWORD(bits)')
        CARRY_LOOP(n, `rp, up, vp', `ifelse($2, , `mov bits, other_bits
        neg     other_bits', `mov $(64 - $2), DWORD(other_bits)')
        NO_CARRY', `$3')
        $4      $(0), %rax
        KERNEL_RETURN')

ADDLSH_N(addlsh_n, , `SHIFT_ADD_STEP', adc)
ADDLSH_N(addlsh1_n, 1, `SHIFT_ADD_STEP', adc)
ADDLSH_N(addlsh2_n, 2, `SHIFT_ADD_STEP', adc)
ADDLSH_N(sublsh1_n, 1, `SHIFT_SUB_STEP', adc)
ADDLSH_N(rsblsh1_n, 1, `SHIFT_RSB_STEP', sbb)
ADDLSH_N(rsblsh2_n, 2, `SHIFT_RSB_STEP', sbb)
