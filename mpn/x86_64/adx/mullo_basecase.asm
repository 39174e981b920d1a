dnl  void mpn_mullo_basecase(rp, up, vp, n): {rp,n} = the low half of {up,n} * {vp,n}.
dnl  n >= 1. rp overlaps neither source.
dnl  A strip ends as a triangle, in which the window shrinks. The last strip is only part of a triangle.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %r9, `n', %rcx, `low', %rax, `out', %r8,
          `WINDOW', `%r10, %r11, %rcx, %rbx, %rbp, %r12, %r13, %r14')

dnl  SHRINKING_ROW(width, offset in up and rp, accumulate)
define(`SHRINKING_ROW', `mov LIMB(up, $2), %rdx
        CLEAR_FLAGS
        LOW_ROW($1, vp, IF($3, ``LIMB(rp, $2)''))
        mov     out, LIMB(rp, $2)')

define(`WHOLE_TRIANGLE', `BRANCH(`SAVE_WINDOW($1)
        mov     (up), %rdx
        FIRST_ROW($1, vp)
        mov     out, (rp)
FOR(`k', 1, $1 - 1, `SHRINKING_ROW(eval($1 - k), k, 0)')
        KERNEL_RETURN')')

ENTRY(mullo_basecase, n)
BODY(mullo_basecase, adx, 4, n)
        mov     %rdx, vp
        cmp     $8, n
        ja      L(large)
        CASE_ADDRESS(whole, n, %rax, 1, 8)
        notrack jmp *n
FOR(`size', 1, 8, `.p2align 4
L(whole`'size):
        WHOLE_TRIANGLE(size)')

dnl  rp and up point at the row in which the strip's triangle starts.
REASSIGN(`i', %rcx, `WINDOW', `%r10, %r11, %rbx, %rbp, %r12, %r13, %r14, %r15', `minus_rows', `(%rsp)')

L(large):
        SAVE_WINDOW(8)
        KERNEL_RESERVE(8)
        mov     (up), %rdx
        FIRST_ROW(8, vp)
        mov     out, (rp)
        ADVANCE_BY(n, -8, rp, up)
        neg     i
        add     $8, i
        mov     i, minus_rows
        add     $1, i
        jz      L(first_triangle)
        ROWS(first, 8, vp, up, rp, 0)
L(first_triangle):
FOR(`k', 0, 7, `SHRINKING_ROW(eval(8 - k), k, 0)')
L(strip):
        ADVANCE(8, vp)
        ADVANCE(-8, up)
        mov     minus_rows, i
FOR(`k', 0, 7, `xor DWORD(W(k)), DWORD(W(k))')
        add     $8, i
        mov     i, minus_rows
        js      L(next)
        CASE_ADDRESS(row, i, %rax, 0, 7)
        notrack jmp *i
        ROWS(next, 8, vp, up, rp, 1)
FOR(`k', 0, 7, `L(row`'k):
        SHRINKING_ROW(eval(8 - k), k, 1)')
        cmpq    $0, minus_rows
        js      L(strip)
        KERNEL_RETURN
