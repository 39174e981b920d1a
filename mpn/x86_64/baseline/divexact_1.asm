dnl  mp_limb_t mpn_pi1_bdiv_q_1(qp, up, n, d, inverse, bits): {qp,n} = ({up,n} >> bits) / d modulo B^n, where
dnl  d is odd and d * inverse = 1 modulo B; returns the top limb. n >= 1. qp may lie at or below up.
dnl  mpn_divexact_1 and mpn_bdiv_q_1 take (qp, up, n, d), for any d > 0, and work out the rest.

REGISTERS(`qp', %rdi, `up', %rsi, `n', %rdx, `d', %rcx, `inverse', %r8, `borrow', %r9, `i', %r10, `limb', %r11)

dnl  The inverses of 1, 3, ... 255 modulo 256. Like the code below, each step of Newton doubles the right bits.
define(`NEWTON', `eval($2 * (2 - $1 * $2) & 255)')
        .section .rodata
.Lbyte_inverses:
FOR(`k', 0, 127, `.byte NEWTON((2 * k + 1), ((6 * k + 3) ^ 2))')

define(`INVERT', `movzbl %cl, %eax
        shr     %eax
        lea     .Lbyte_inverses(%rip), inverse
        movzbl  (inverse,%rax), DWORD(inverse)
        mov     d, %rax
        imul    inverse, %rax
        lea     -1(%rax), %rdx
        sub     $(2), %rax
        imul    %rdx, %rdx
        neg     inverse
        imul    %rax, inverse
        lea     1(%rdx), %rax
        imul    %rdx, %rdx
        imul    %rax, inverse
        inc     %rdx
        imul    %rdx, inverse')

dnl  QUOTIENT_LIMB(destination) goes from one limb of the quotient in rax to the next, given `limb'.
define(`QUOTIENT_LIMB', `mul d
        neg     borrow
        sbb     %rdx, limb
        sbb     borrow, borrow
        imul    inverse, limb
        mov     limb, $1
        mov     limb, %rax')

dnl  DIVEXACT_1(name, argument_count)
define(`DIVEXACT_1', `REASSIGN(`d', %rcx)
ENTRY($1)
BODY($1, x86_64, $2, n)
        ADVANCE_BY(n, 0, qp, up)
        neg     n
        mov     n, i
IF($2 == 4, `test $(1), %cl
        jz      L(even)
        INVERT', `test %r9d, %r9d
        jnz     L(even)')
        xor     DWORD(borrow), DWORD(borrow)
        mov     LIMB(up, 0, i), %rax
        imul    inverse, %rax
        mov     %rax, LIMB(qp, 0, i)
        inc     i
        jz      L(done)
L(odd):
        mov     LIMB(up, 0, i), limb
        QUOTIENT_LIMB(`LIMB(qp, 0, i)')
        inc     i
        jnz     L(odd)
L(done):
        KERNEL_RETURN

L(even):
IF($2 == 4, `bsf d, %r9
        xchg    %r9, %rcx
        shr     %cl, %r9
        xchg    %r9, %rcx
        INVERT')
        KERNEL_SAVE(%rbx)
        mov     d, %rbx
REASSIGN(`d', %rbx)
        mov     %r9d, %ecx
        xor     %eax, %eax
        xor     DWORD(borrow), DWORD(borrow)
        inc     i
        jz      L(top)
L(shifted):
        mov     LIMB(up, -1, i), limb
        mov     LIMB(up, 0, i), %rdx
        shrd    %cl, %rdx, limb
        QUOTIENT_LIMB(`LIMB(qp, -1, i)')
        inc     i
        jnz     L(shifted)
L(top):
        mov     LIMB(up, -1), limb
        shr     %cl, limb
        QUOTIENT_LIMB(`LIMB(qp, -1)')
        KERNEL_RETURN')

DIVEXACT_1(divexact_1, 4)
DIVEXACT_1(bdiv_q_1, 4)
DIVEXACT_1(pi1_bdiv_q_1, 6)
