dnl  void mpn_mul_basecase(rp, up, un, vp, vn): {rp,un+vn} = {up,un} * {vp,vn}, a row for each limb of vp.
dnl  un >= vn >= 1. rp overlaps neither source.

REGISTERS(`rp', %rdi, `up', %rsi, `un', %rdx, `vp', %rcx, `vn', %r8, `i', %r9, `sum', %r10, `carry', %r11,
          `v', %rbx, `minus_un', %rbp)

BODY(mul_basecase, x86_64, 5, un, vn)
        KERNEL_SAVE(v, minus_un)
        ADVANCE_BY(un, 0, rp, up)
        mov     un, minus_un
        neg     minus_un
        mov     (vp), v
        ROW(first, minus_un, `MUL_STEP')
        jmp     L(row_done)
L(row):
        ADVANCE(1, rp, vp)
        mov     (vp), v
        ROW(next, minus_un, `ADDMUL_STEP')
L(row_done):
        mov     carry, (rp)
        dec     vn
        jnz     L(row)
        KERNEL_RETURN
