dnl  mp_limb_t mpn_mul_1(rp, up, n, v), mpn_mul_1c, mpn_addmul_1, mpn_submul_1: see baseline/mul_1.asm.
dnl  Two carry chains: OF joins the products, and CF adds them to {rp,n}.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rcx, `low', %r9, `zero', %r10)

dnl  Where a step leaves its high limb.
define(`HIGH', `PICK(($1) & 1, %rax, %r8)')

define(`MULX_STEP', `mulx LIMB(up, $1), low, HIGH($1)
        adc     HIGH($1 - 1), low
        mov     low, LIMB(rp, $1)')

dnl  MULX_ADD_STEP(offset [, `code that changes low'])
define(`MULX_ADD_STEP', `mulx LIMB(up, $1), low, HIGH($1)
        IF($1 > 0 || IN_LOOP, `adox HIGH($1 - 1), low')
        $2
        adcx    LIMB(rp, $1), low
        mov     low, LIMB(rp, $1)')
define(`FOLD_OVERFLOW', `adox zero, HIGH($1)')

dnl  r - p = r + ~p + 1 - B^n, so CF starts set and is clear for a borrow.
define(`MULX_SUB_STEP', `MULX_ADD_STEP($1, `not low')')

dnl  RETURN_HIGH(offset [, instruction]) joins the last high limb and CF.
define(`RETURN_HIGH', `IF($1 & 1, `mov HIGH($1), %rax')
        ifelse($2, , adc, $2) $(0), %rax
        KERNEL_RETURN')
define(`RETURN_BORROW', `IF($1 & 1, `mov HIGH($1), %rax')
        sbb     $(-1), %rax
        KERNEL_RETURN')

define(`NO_CARRY', `xor %r8d, %r8d')

dnl  Straight code adds no high limb in its first step.
define(`ADD_START', `xor DWORD(zero), DWORD(zero)
        IF(IN_LOOP, `NO_CARRY')')

dnl  MUL_1(name, argument_count, straight, `START', `STEP', `FINISH' [, `PAUSE'])
define(`MUL_1', `
ENTRY($1)
BODY($1, adx, $2, %rdx)
define(`IN_LOOP', 0)
        SHORT_CARRY_LOOP($3, %rdx, , `mov %rcx, %rdx
        $4', `$5', `$6', `$7')
define(`IN_LOOP', 1)
        xchg    %rdx, n
        LONG_CARRY_LOOP(n, `rp, up', `$4', `$5', `$6', `$7')')

MUL_1(mul_1, 4, 8, `NO_CARRY', `MULX_STEP', `RETURN_HIGH')
MUL_1(mul_1c, 5, 8, `xor %eax, %eax', `MULX_STEP', `RETURN_HIGH')
MUL_1(addmul_1, 4, 8, `ADD_START', `MULX_ADD_STEP', `RETURN_HIGH', `FOLD_OVERFLOW')
MUL_1(submul_1, 4, 16, `ADD_START
        stc', `MULX_SUB_STEP', `RETURN_BORROW', `FOLD_OVERFLOW')
