dnl  mp_limb_t mpn_mul_1(rp, up, n, v), mpn_mul_1c, mpn_addmul_1, mpn_submul_1: see baseline/mul_1.asm.
dnl  Two carry chains: OF joins the products, and CF adds them to {rp,n}.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rcx, `low', %r9, `zero', %r10)

dnl  Where a step leaves its high limb.
define(`HIGH', `PICK(($1) & 1, %rax, %r8)')

define(`MULX_STEP', `mulx LIMB(up, $1), low, HIGH($1)
        adc     HIGH($1 - 1), low
        mov     low, LIMB(rp, $1)')

dnl  MULX_ADD_STEP(offset [, multiplicand])
define(`MULX_ADD_STEP', `mulx ifelse($2, , `LIMB(up, $1)', $2), low, HIGH($1)
        adox    HIGH($1 - 1), low
        adcx    LIMB(rp, $1), low
        mov     low, LIMB(rp, $1)')
define(`FOLD_OVERFLOW', `adox zero, HIGH($1)')

dnl  r - u * v = r + ~u * v + v - v * B^n, so v is the first carry and the last is taken from v.
define(`MULX_SUB_STEP', `mov LIMB(up, $1), low
        not     low
        MULX_ADD_STEP($1, low)')

dnl  RETURN_HIGH(offset [, instruction]) joins the last high limb and CF.
define(`RETURN_HIGH', `IF($1 & 1, `mov HIGH($1), %rax')
        ifelse($2, , adc, $2) $(0), %rax
        KERNEL_RETURN')
define(`RETURN_BORROW', `sbb HIGH($1), %rdx
        mov     %rdx, %rax
        KERNEL_RETURN')

define(`NO_CARRY', `xor %r8d, %r8d')

dnl  MUL_1(name, argument_count, `START', `STEP', `FINISH' [, `PAUSE'])
define(`MUL_1', `
ENTRY($1)
BODY($1, adx, $2, %rdx)
        xchg    %rdx, n
        ifelse(`$6', , , `xor DWORD(zero), DWORD(zero)')
        CARRY_LOOP(n, `rp, up', shift(shift($@)))')

MUL_1(mul_1, 4, `NO_CARRY', `MULX_STEP', `RETURN_HIGH')
MUL_1(mul_1c, 5, `xor %eax, %eax', `MULX_STEP', `RETURN_HIGH')
MUL_1(addmul_1, 4, `NO_CARRY', `MULX_ADD_STEP', `RETURN_HIGH', `FOLD_OVERFLOW')
MUL_1(submul_1, 4, `mov %rdx, %r8
        xor     %eax, %eax', `MULX_SUB_STEP', `RETURN_BORROW', `FOLD_OVERFLOW')
