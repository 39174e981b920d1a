dnl  void mpn_mullo_basecase(rp, up, vp, n): {rp,n} = the low half of {up,n} * {vp,n}.
dnl  n >= 1. rp overlaps neither source. Each row is a limb shorter than the one before.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %r8, `n', %rcx, `i', %r9, `sum', %r10, `carry', %r11, `v', %rbx,
          `minus_length', %rcx)

BODY(mullo_basecase, x86_64, 4, n)
        KERNEL_SAVE(v)
        mov     %rdx, vp
        ADVANCE_BY(n, 0, rp, up)
        neg     minus_length
        mov     (vp), v
        ROW(first, minus_length, `MUL_STEP')
        jmp     L(row_done)
L(row):
        ADVANCE(1, vp)
        ADVANCE(-1, up)
        mov     (vp), v
        ROW(next, minus_length, `ADDMUL_STEP')
L(row_done):
        inc     minus_length
        jnz     L(row)
        KERNEL_RETURN
