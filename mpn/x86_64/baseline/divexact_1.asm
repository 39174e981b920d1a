dnl  mp_limb_t mpn_pi1_bdiv_q_1(qp, up, n, d, inverse, bits): {qp,n} = ({up,n} >> bits) / d modulo B^n, where
dnl  d is odd and d * inverse = 1 modulo B; returns the top limb. n >= 1. qp may be up.
dnl  mpn_divexact_1 and mpn_bdiv_q_1 take (qp, up, n, d), for any d > 0, and work out the rest.

REGISTERS(`qp', %rdi, `up', %rsi, `n', %rdx, `i', %r10, `d', %r11, `inverse', %r8, `bits', %ecx, `borrow', %r9)

dnl  Each step of Newton doubles the right bits of the inverse, from five.
define(`INVERT', `bsf d, %rcx
        shr     %cl, d
        lea     (d,d,2), inverse
        xor     $(2), inverse
        mov     d, %rax
        imul    inverse, %rax
        neg     %rax
        inc     %rax
FOR(`step', 1, 4, `lea 1(%rax), %rdx
        imul    %rdx, inverse
        IF(step < 4, `imul %rax, %rax')')')

dnl  QUOTIENT_LIMB(destination) takes the shifted limb in rax and the last product's high limb in rdx.
define(`QUOTIENT_LIMB', `neg borrow
        sbb     %rdx, %rax
        sbb     borrow, borrow
        imul    inverse, %rax
        mov     %rax, $1')

dnl  DIVEXACT_1(name, argument_count)
define(`DIVEXACT_1', `
ENTRY($1)
BODY($1, x86_64, $2, n)
        ADVANCE_BY(n, -1, qp, up)
        mov     $(1), DWORD(i)
        sub     n, i
        mov     %rcx, d
        IF($2 == 4, `INVERT', `mov %r9d, bits')
        xor     %edx, %edx
        xor     DWORD(borrow), DWORD(borrow)
        test    i, i
        jz      L(top)
        test    bits, bits
        jz      L(unshifted)
        BRANCH(`KERNEL_SAVE(%rbx)
L(shifted):
        mov     LIMB(up, 0, i), %rax
        mov     LIMB(up, 1, i), %rbx
        shrd    %cl, %rbx, %rax
        QUOTIENT_LIMB(`LIMB(qp, 0, i)')
        mul     d
        inc     i
        jnz     L(shifted)
        mov     (up), %rax
        shr     %cl, %rax
        QUOTIENT_LIMB((qp))
        KERNEL_RETURN')
        .p2align 4
L(unshifted):
        mov     LIMB(up, 0, i), %rax
        QUOTIENT_LIMB(`LIMB(qp, 0, i)')
        mul     d
        inc     i
        jnz     L(unshifted)
L(top):
        mov     (up), %rax
        shr     %cl, %rax
        QUOTIENT_LIMB((qp))
        KERNEL_RETURN')

DIVEXACT_1(divexact_1, 4)
DIVEXACT_1(bdiv_q_1, 4)
DIVEXACT_1(pi1_bdiv_q_1, 6)
