dnl  mp_limb_t mpn_mul_1(rp, up, n, v): {rp,n} = {up,n} * v; returns the high limb.
dnl  mpn_mul_1c adds a limb as well; mpn_addmul_1 and mpn_submul_1 add to and subtract from {rp,n}.
dnl  n >= 1. rp may lie at or below up.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `v', %rcx, `carry', %r8, `i', %r9, `sum', %r10)

dnl  MUL_1(name, argument_count, `STEP')
define(`MUL_1', `
BODY($1, x86_64, $2, n)
        IF($2 == 4, `xor DWORD(carry), DWORD(carry)')
        ADVANCE_BY(n, 0, rp, up)
        mov     n, i
        neg     i
        EACH_LIMB(row, i, `$3')
        mov     carry, %rax
        KERNEL_RETURN')

MUL_1(mul_1, 4, `MUL_STEP')
MUL_1(mul_1c, 5, `MUL_STEP')
MUL_1(addmul_1, 4, `ADDMUL_STEP')
MUL_1(submul_1, 4, `SUBMUL_STEP')
