dnl  mp_limb_t mpn_mul_1(rp, up, n, v), mpn_mul_1c, mpn_addmul_1, mpn_submul_1: see baseline/mul_1.asm.
dnl  Two carry chains: OF joins the products, and CF adds them to {rp,n}.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rcx, `low', %r9)

dnl  A step leaves its high limb in HIGH(offset), so the last one leaves it in rax.
define(`HIGH', `PICK(($1) & 1, %r8, %rax)')

define(`MULX_STEP', `mulx LIMB(up, $1), low, HIGH($1)
        adc     HIGH($1 - 1), low
        mov     low, LIMB(rp, $1)')

dnl  MULX_ADD_STEP(offset [, `code that changes low']). The loop's counter would destroy OF, so the last step
dnl  moves it into the high limb.
define(`MULX_ADD_STEP', `mulx LIMB(up, $1), low, HIGH($1)
        adox    HIGH($1 - 1), low
        $2
        adcx    LIMB(rp, $1), low
        mov     low, LIMB(rp, $1)
        IF($1 == -1, `adox ZERO, %rax')')

dnl  r - p = r + ~p + 1 - B^n
define(`MULX_SUB_STEP', `MULX_ADD_STEP($1, `not low')')

define(`NO_CARRY', `xor %eax, %eax
        xor     %r8d, %r8d')

dnl  MUL_1(name, argument_count, `START', `STEP', `code that leaves the last carry in CF')
define(`MUL_1', `
ENTRY($1)
BODY($1, adx, $2, %rdx)
        xchg    %rdx, n
        CARRY_LOOP(n, `rp, up', `$3', `$4')
        $5
        adc     $(0), %rax
        KERNEL_RETURN')

MUL_1(mul_1, 4, `NO_CARRY', `MULX_STEP')
MUL_1(mul_1c, 5, `mov %r8, %rax
        test    %eax, %eax', `MULX_STEP')
MUL_1(addmul_1, 4, `NO_CARRY', `MULX_ADD_STEP')
MUL_1(submul_1, 4, `NO_CARRY
        stc', `MULX_SUB_STEP', `cmc')
