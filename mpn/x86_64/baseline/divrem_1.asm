dnl  mp_limb_t mpn_divrem_1(qp, fraction_n, up, n, d): {qp,n+fraction_n} = {up,n} * B^fraction_n / d; returns
dnl  the remainder. n >= 0, d > 0. qp + fraction_n may be up.
dnl  mpn_preinv_divrem_1 is also given inverse = (B^2 - 1) / (d << bits) - B, with bits the leading zeros of d.
dnl  The method is that of Moller and Granlund, "Improved division by invariant integers".

REGISTERS(`qp', %rdi, `fraction_n', %rsi, `up', %r10, `n', %r11, `d', %r8, `inverse', %r9, `bits', %ecx,
          `remainder', %rbx, `low', %rbp, `quotient', %r12)

dnl  DIVIDE_STEP(name, destination) divides (remainder, low) by d. DIVIDE_FIX(name) is its rare correction.
define(`DIVIDE_STEP', `mov inverse, %rax
        mul     remainder
        lea     1(remainder), quotient
        add     low, %rax
        adc     %rdx, quotient
        mov     d, %rdx
        imul    quotient, %rdx
        lea     (low,d), remainder
        sub     %rdx, low
        sub     %rdx, remainder
        cmp     low, %rax
        cmovae  low, remainder
        sbb     $(0), quotient
        cmp     d, remainder
        jae     L($1_fix)
L($1_fixed):
        mov     quotient, $2')
define(`DIVIDE_FIX', `L($1_fix):
        sub     d, remainder
        inc     quotient
        jmp     L($1_fixed)')

dnl  RECIPROCAL refines 11 bits from a table to 21, 34 and 64. Many processors take twice as long over a div.
        .section .rodata
        .p2align 1
.Lreciprocals:
FOR(`k', 256, 511, `.short eval(0x7fd00 / k)')

define(`RECIPROCAL', `mov d, %rax
        shr     $(55), %rax
        lea     .Lreciprocals - 512(%rip), inverse
        movzwl  (inverse,%rax,2), %eax
        mov     d, low
        shr     $(24), low
        inc     low
        mov     %eax, DWORD(inverse)
        imul    %eax, %eax
        imul    low, %rax
        shl     $(11), DWORD(inverse)
        dec     DWORD(inverse)
        shr     $(40), %rax
        sub     %rax, inverse

        imul    inverse, low
        movabs  $(1 << 60), %rax
        sub     low, %rax
        imul    inverse, %rax
        shl     $(13), inverse
        shr     $(47), %rax
        add     %rax, inverse

        mov     d, low
        shr     low
        sbb     quotient, quotient
        sub     quotient, low
        imul    inverse, low
        mov     inverse, %rax
        shr     %rax
        and     quotient, %rax
        sub     low, %rax
        mul     inverse
        shl     $(31), inverse
        shr     %rdx
        add     %rdx, inverse

        mov     d, %rax
        mul     inverse
        sub     d, inverse
        add     d, %rax
        sbb     %rdx, inverse')

dnl  DIVREM_1(name, argument_count). A top limb below d needs no step: it is the first remainder.
define(`DIVREM_1', `
ENTRY($1)
BODY($1, x86_64, $2, %rcx)
        KERNEL_SAVE(remainder, low, quotient)
        mov     %rdx, up
        mov     %rcx, n
        bsr     d, %rcx
        xor     $(63), bits
        mov     d, remainder
        shl     %cl, d
        IF($2 == 5, `RECIPROCAL')
        test    n, n
        jz      L(empty)
        mov     LIMB(up, -1, n), low
        cmp     remainder, low
        jb      L(small_top)
        xor     DWORD(remainder), DWORD(remainder)
L(whole):
        ADVANCE_BY(fraction_n, 0, qp)
        mov     LIMB(up, -1, n), low
        shld    %cl, low, remainder
        dec     n
        jz      L(lowest)
        .p2align 4
L(limb):
        mov     LIMB(up, -1, n), %rax
        shld    %cl, %rax, low
        DIVIDE_STEP(limb, `LIMB(qp, 0, n)')
        mov     LIMB(up, -1, n), low
        dec     n
        jnz     L(limb)
L(lowest):
        shl     %cl, low
        DIVIDE_STEP(lowest, (qp))
        lea     (,fraction_n,8), %rax
        sub     %rax, qp
L(fraction):
        dec     fraction_n
        jns     L(fraction_limb)
        mov     remainder, %rax
        shr     %cl, %rax
        KERNEL_RETURN
L(fraction_limb):
        xor     DWORD(low), DWORD(low)
        DIVIDE_STEP(fraction, `LIMB(qp, 0, fraction_n)')
        jmp     L(fraction)
L(empty):
        xor     DWORD(remainder), DWORD(remainder)
        jmp     L(fraction)
L(small_top):
        mov     low, remainder
        lea     (n,fraction_n), %rax
        movq    $(0), LIMB(qp, -1, %rax)
        dec     n
        jnz     L(whole)
        shl     %cl, remainder
        jmp     L(fraction)
DIVIDE_FIX(limb)
DIVIDE_FIX(lowest)
DIVIDE_FIX(fraction)')

DIVREM_1(divrem_1, 5)
DIVREM_1(preinv_divrem_1, 6)
