dnl  mp_limb_t mpn_redc_1(rp, tp, mp, n, inverse): {rp,n} = ({tp,2n} + q * {mp,n}) / B^n, for the q < B^n that
dnl  makes this exact; returns the carry. inverse = -1 / mp modulo B, and mpn_redc_2 takes its address.
dnl  n >= 1. Destroys {tp,2n}; rp may be either half of it.
dnl  Each row clears a limb of tp, and parks its carry there until the end.

dnl  The rows add multiples of mp to tp, which are therefore their up and rp.
REGISTERS(`result', %r12, `rp', %rsi, `up', %rdi, `n', %rcx, `inverse', %r8, `i', %r9, `sum', %r10,
          `carry', %r11, `v', %rbx, `minus_n', %rbp)

dnl  REDC(name, `code that fetches the inverse')
define(`REDC', `
BODY($1, x86_64, 5, n)
        KERNEL_SAVE(v, minus_n, result)
        $2
        mov     %rdi, result
        lea     LIMB(%rdx, 0, n), up
        ADVANCE_BY(n, 0, rp, result)
        mov     n, minus_n
        neg     minus_n
L(row):
        mov     LIMB(rp, 0, minus_n), v
        imul    inverse, v
        ROW(clear, minus_n, `ADDMUL_STEP')
        mov     carry, LIMB(rp, 0, minus_n)
        ADVANCE(1, rp)
        dec     n
        jnz     L(row)

        lea     LIMB(rp, 0, minus_n), up
        xor     %eax, %eax
L(add):
        mov     LIMB(rp, 0, minus_n), sum
        adc     LIMB(up, 0, minus_n), sum
        mov     sum, LIMB(result, 0, minus_n)
        inc     minus_n
        jnz     L(add)
        setc    %al
        KERNEL_RETURN')

REDC(redc_1)
REDC(redc_2, `mov (inverse), inverse')
