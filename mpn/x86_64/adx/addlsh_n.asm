dnl  mp_limb_t mpn_addlsh_n(rp, up, vp, n, bits) and its kin: see baseline/addlsh_n.asm.
dnl  shlx, shrx and lea leave the flags alone, so one carry chain runs through the shifts.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `shifted', %r9, `other_bits', %r10, `bits', %rbx)

dnl  A step leaves the bits that it shifts out in HIGH(offset).
define(`SHIFT_LIMB', `mov LIMB(vp, $1), shifted
        shrx    other_bits, shifted, HIGH($1)
ifelse(BITS, , `shlx bits, shifted, shifted
        lea     (HIGH($1 - 1),shifted), shifted', `lea (HIGH($1 - 1),shifted,eval(1 << BITS)), shifted')')

define(`SHIFT_ADD_STEP', `SHIFT_LIMB($1)
        adc     LIMB(up, $1), shifted
        mov     shifted, LIMB(rp, $1)')

define(`SHIFT_RSB_STEP', `SHIFT_LIMB($1)
        sbb     LIMB(up, $1), shifted
        mov     shifted, LIMB(rp, $1)')

define(`SHIFT_SUB_STEP', `SHIFT_LIMB($1)
        mov     LIMB(up, $1), HIGH($1 - 1)
        sbb     shifted, HIGH($1 - 1)
        mov     HIGH($1 - 1), LIMB(rp, $1)')

define(`RETURN_SIGNED', `RETURN_HIGH($1, sbb)')

dnl  Code that has no loop can leave OF to carry a shift by one, and save an instruction a limb. As in
dnl  mpn_submul_1, it subtracts by adding the complement and one.
define(`DOUBLE_START', `xor %eax, %eax
        IF(SUBTRACTS, `stc')')

define(`DOUBLE_STEP', `mov LIMB(vp, $1), shifted
        adox    shifted, shifted
        IF(SUBTRACTS, `not shifted')
        adcx    LIMB(up, $1), shifted
        mov     shifted, LIMB(rp, $1)')

define(`DOUBLE_FINISH', `seto %al
        IF(SUBTRACTS, `sbb $(-1)', `adc $(0)'), %eax
        KERNEL_RETURN')

dnl  ADDLSH_N(name, bits or nothing, `STEP', `FINISH' [, subtracts]): the last asks for DOUBLE_STEP.
define(`ADDLSH_N', `define(`BITS', $2)
ENTRY($1)
BODY($1, adx, ifelse($2, , 5, 4), n)
ifelse($5, , , `define(`SUBTRACTS', $5)
        SHORT_CARRY_LOOP(16, n, , `DOUBLE_START', `DOUBLE_STEP', `DOUBLE_FINISH')')
ifelse($2, , `KERNEL_SAVE(bits)
        mov     %r8d, DWORD(bits)
        mov     %r8d, DWORD(other_bits)
        neg     DWORD(other_bits)', `mov $(64 - $2), DWORD(other_bits)')
ifelse($5, , `SHORT_CARRY_LOOP(16, n, , `NO_CARRY', `$3', `$4')')
        LONG_CARRY_LOOP(n, `rp, up, vp', `NO_CARRY', `$3', `$4')')

ADDLSH_N(addlsh_n, , `SHIFT_ADD_STEP', `RETURN_HIGH')
ADDLSH_N(addlsh1_n, 1, `SHIFT_ADD_STEP', `RETURN_HIGH', 0)
ADDLSH_N(addlsh2_n, 2, `SHIFT_ADD_STEP', `RETURN_HIGH')
ADDLSH_N(sublsh1_n, 1, `SHIFT_SUB_STEP', `RETURN_HIGH', 1)
ADDLSH_N(rsblsh1_n, 1, `SHIFT_RSB_STEP', `RETURN_SIGNED')
ADDLSH_N(rsblsh2_n, 2, `SHIFT_RSB_STEP', `RETURN_SIGNED')
