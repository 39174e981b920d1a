dnl  void mpn_sqr_basecase(rp, up, n): {rp,2n} = {up,n}^2.
dnl  n >= 1, no overlap. Sums the products up[j] * up[k] for j < k, then doubles that and adds the squares.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `v', %rcx, `minus_n', %r8, `i', %r9, `sum', %r10, `carry', %r11,
          `minus_length', %rbx)

BODY(sqr_basecase, x86_64, 3, n)
        KERNEL_SAVE(minus_length)
        movq    $0, (rp)
        mov     (up), v
        ADVANCE_BY(n, 0, rp, up)
        mov     n, minus_n
        neg     minus_n
        lea     1(minus_n), minus_length
        ROW(first, minus_length, `MUL_STEP')
        jmp     L(row_done)
L(row):
        ADVANCE(1, rp)
        mov     LIMB(up, -1, minus_length), v
        ROW(next, minus_length, `ADDMUL_STEP')
L(row_done):
        mov     carry, (rp)
        inc     minus_length
        jle     L(row)

dnl  The last row was empty and left a zero in the top limb, where rp now points.
REASSIGN(`low', %r9, `high', %r10, `top_bit', %rcx)
        ADVANCE_BY(minus_n, 1, rp)
        ADVANCE_BY(minus_n, 0, rp)
        xor     DWORD(carry), DWORD(carry)
L(diagonal):
        mov     LIMB(up, 0, minus_n), %rax
        mul     %rax
        mov     LIMB(rp, 0), low
        mov     LIMB(rp, 1), high
        xor     DWORD(top_bit), DWORD(top_bit)
        add     low, low
        adc     high, high
        adc     top_bit, top_bit
        add     carry, %rax
        adc     $0, %rdx
        add     %rax, low
        adc     %rdx, high
        adc     $0, top_bit
        mov     low, LIMB(rp, 0)
        mov     high, LIMB(rp, 1)
        mov     top_bit, carry
        ADVANCE(2, rp)
        inc     minus_n
        jnz     L(diagonal)
        KERNEL_RETURN
