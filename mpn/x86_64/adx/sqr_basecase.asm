dnl  void mpn_sqr_basecase(rp, up, n): {rp,2n} = {up,n}^2. n >= 1, no overlap.
dnl  Sums the products up[j] * up[k] for j < k, then doubles that (CF) and adds the squares (OF).
dnl  A strip starts as a triangle, whose row k multiplies its limb k by those below, so the window grows.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `low', %rax, `out', %r8,
          `WINDOW', `%r10, %r11, %rcx, %r9, %rbx, %rbp, %r12')

dnl  TRIANGLE_ROW(k, accumulate)
define(`TRIANGLE_ROW', `mov LIMB(up, $1), %rdx
IF($1 == 1, `FIRST_ROW(1, up, IF($2, ``LIMB(rp, 1)''))', `xor DWORD(W($1 - 1)), DWORD(W($1 - 1))
        NEXT_ROW($1, up, IF($2, ``LIMB(rp, $1)''))')
        mov     out, LIMB(rp, $1)')

dnl  DOUBLE_AND_ADD(register, half of a square, destination)
define(`DOUBLE_AND_ADD', `adcx $1, $1
        adox    $2, $1
        mov     $1, $3')

dnl  FINISH_LIMB(size, place, half of a square): the sum's upper limbs are still in the window.
define(`FINISH_LIMB', `IF($2 == 0, `mov $3, (rp)',
`IF($2 < $1, `mov LIMB(rp, $2), %rdx
        DOUBLE_AND_ADD(%rdx, $3, `LIMB(rp, $2)')',
`IF($2 < 2 * $1 - 1, `DOUBLE_AND_ADD(W($2 - $1), $3, `LIMB(rp, $2)')', `mov $(0), %edx
        DOUBLE_AND_ADD(%rdx, $3, `LIMB(rp, $2)')')')')')

define(`WHOLE_SQUARE', `BRANCH(`SAVE_WINDOW($1 - 1)
FOR(`k', 1, $1 - 1, `TRIANGLE_ROW(k, 0)')
        CLEAR_FLAGS
FOR(`k', 0, $1 - 1, `mov LIMB(up, k), %rdx
        mulx    %rdx, low, out
        FINISH_LIMB($1, eval(2 * k), low)
        FINISH_LIMB($1, eval(2 * k + 1), out)')
        KERNEL_RETURN')')

ENTRY(sqr_basecase, n)
BODY(sqr_basecase, adx, 3, n)
        cmp     $8, n
        ja      L(large)
        CASE_ADDRESS(whole, n, %rax, 1, 8)
        notrack jmp *n
FOR(`size', 1, 8, `.p2align 4
L(whole`'size):
        WHOLE_SQUARE(size)')

dnl  up and rp follow the strips. i counts the limbs from the strip's start, and then its rows.
REASSIGN(`i', %rcx, `up_end', %r9, `WINDOW', `%r10, %r11, %rbx, %rbp, %r12, %r13, %r14, %r15',
          `total_limbs', `0(%rsp)', `rp_start', `8(%rsp)', `next_rp', `16(%rsp)')

dnl  RECTANGLE(name, accumulate) runs the strip over the limbs above it, and moves on to the next strip.
define(`RECTANGLE', `lea LIMB(rp, 16), low
        mov     low, next_rp
        ADVANCE_BY(i, 0, rp)
        neg     i
        add     $(8), i
        xor     DWORD(W(7)), DWORD(W(7))
        ROWS($1, 8, up, up_end, rp, $2)
        STORE_WINDOW(8, rp, 0)
        mov     next_rp, rp
        ADVANCE(8, up)
        mov     up_end, i
        sub     up, i
        shr     $(3), i')

L(large):
        SAVE_WINDOW(8)
        KERNEL_RESERVE(24)
        mov     n, total_limbs
        mov     rp, rp_start
        mov     n, i
        lea     LIMB(up, 0, n), up_end
FOR(`k', 1, 7, `TRIANGLE_ROW(k, 0)')
        RECTANGLE(first, 0)
L(strip):
        cmp     $1, i
        je      L(diagonal)
FOR(`k', 1, 7, `TRIANGLE_ROW(k, 1)
        cmp     $(k + 1), i
        je      L(last`'k)')
        RECTANGLE(next, 1)
        jmp     L(strip)
FOR_DOWN(`k', 7, 1, `L(last`'k):
        mov     W(k - 1), LIMB(rp, k - 1, i)')

dnl  i counts the result's limbs up to 0, since jrcxz keeps both flags.
L(diagonal):
        mov     total_limbs, i
        mov     rp_start, rp
        movq    $0, (rp)
        add     i, i
        ADVANCE_BY(i, 0, rp)
        movq    $0, LIMB(rp, -1)
        neg     i
        CLEAR_FLAGS
        .p2align 4
L(square):
        mov     (up_end,i,4), %rdx
        mulx    %rdx, low, out
        LOAD_WINDOW(2, rp, 0, i)
        DOUBLE_AND_ADD(W(0), low, `LIMB(rp, 0, i)')
        DOUBLE_AND_ADD(W(1), out, `LIMB(rp, 1, i)')
        lea     2(i), i
        jrcxz   L(done)
        jmp     L(square)
L(done):
        KERNEL_RETURN
