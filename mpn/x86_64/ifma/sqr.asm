dnl  void mpn_sqr_basecase(rp, up, n) and mpn_sqr: {rp,2n} = {up,n}^2. n >= 1.
dnl  mpn_toom2_sqr does the same and ignores its scratch space.
dnl  A column sums its tiles from both ends until they meet, doubles that, and adds the tile where they met.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `bytes', %rdx, `scratch', %rax, `low_first', %r8, `high_first', %r9,
          `u_top', %r10, `top_tile', %r11, `low', %rsi, `high', %rcx, `HANDED_UP', %zmm19)

dnl  SQUARE(name, most n)
dnl  The sum that a column hands up to the next waits in HANDED_UP, so that it is not doubled again.
define(`SQUARE', `SIZE_GATE($1, n, FEWEST_LIMBS, $2)
BODY($1, ifma, 3, n)
        RESERVE_VECTORS(VECTORS_FOR($2), low_first)
        START_UNPACKING
        TOP_TILE_ADDRESS(digit, n, top_tile)
        mov     n, %rcx
        shl     $(3), bytes
        mov     low_first, u_top
        UNPACK(operand, up, u_top)
        sub     $(64), u_top
        mov     low_first, high_first
        imul    $(16), %rcx, bytes
        START_COLUMNS
        CLEAR(HANDED_UP)
L(column):
        mov     low_first, low
        mov     high_first, high
        cmp     u_top, high_first
        je      L(from_top)
        add     $(64), high_first
        cmp     high, low
        je      L(diagonal)
        .p2align 4
L(tile):
        vmovdqa64 (low), U_DIGITS
        TILE(high, digit)
        add     $(64), low
        sub     $(64), high
        cmp     high, low
        jb      L(tile)
FOR(`s', 0, 8, `vpaddq SUM(s), SUM(s), SUM(s)')
        jne     L(summed)
L(diagonal):
        vmovdqa64 (low), U_DIGITS
        TILE(high)
L(summed):
        vpaddq  HANDED_UP, SUM(0), SUM(0)
        END_COLUMN(HANDED_UP)
        CLEAR(SUM(0))
        STORE_PACKED(COLUMN, rp, column, jg)
        vzeroupper
        KERNEL_RETURN
L(from_top):
        add     $(64), low_first
        cmp     high, low
        je      L(diagonal)
        ja      L(summed)
        vmovdqa64 (low), U_DIGITS
        notrack jmp *top_tile')

SQUARE(sqr_basecase, 384)
SQUARE(toom2_sqr, 256)
SQUARE(sqr, 256)
