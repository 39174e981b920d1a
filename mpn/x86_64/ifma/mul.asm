dnl  void mpn_mul_basecase(rp, up, un, vp, vn): {rp,un+vn} = {up,un} * {vp,vn}. un >= vn >= 1.
dnl  mpn_toom22_mul does the same and ignores its scratch space; mpn_mul also returns the top limb.
dnl  mpn_mul_n(rp, up, vp, n) takes one size, and so does mpn_mullo_basecase, which stops after n limbs.
dnl  The frame holds the digits of U and then those of V.

REGISTERS(`rp', %rdi, `up', %rsi, `un', %rdx, `vp', %rcx, `vn', %r8, `bytes', %r9,
          `scratch', %rax, `u_first', %r10, `u_end', %r11, `v_top', %rbx, `top_tile', %rbp,
          `u', %rsi, `v', %rcx, `v_first', %r8, `result_limbs', %rdx)

dnl  MULTIPLY(most limbs in U and V together, `code that turns un into result_limbs' [, `code that sets rax'])
dnl  A column starts with the tile of u_first and v_first. v_first climbs to v_top, and then u_first climbs.
define(`MULTIPLY', `KERNEL_SAVE(v_top, top_tile)
        RESERVE_VECTORS(VECTORS_FOR($1) + 1, u_first)
        START_UNPACKING
        mov     u_first, u_end
        lea     (,un,8), bytes
        UNPACK(left, up, u_end)
        mov     u_end, v_top
        lea     (,vn,8), bytes
        UNPACK(right, vp, v_top)
        sub     $(64), v_top
        TOP_TILE_ADDRESS(digit, vn, top_tile)
        $2
        lea     (,result_limbs,8), bytes
        mov     u_end, v_first
        START_COLUMNS
L(column):
        mov     u_first, u
        mov     v_first, v
        cmp     v_top, v_first
        je      L(from_top)
        add     $(64), v_first
        .p2align 4
L(tile):
        vmovdqa64 (u), U_DIGITS
        TILE(v, digit)
        add     $(64), u
        sub     $(64), v
        cmp     u_end, u
        je      L(summed)
        cmp     u_end, v
        jae     L(tile)
L(summed):
        END_COLUMN(SUM(0))
        STORE_PACKED(COLUMN, rp, column, jg)
        $3
        vzeroupper
        KERNEL_RETURN
L(from_top):
        cmp     u_end, u
        je      L(summed)
        add     $(64), u_first
        vmovdqa64 (u), U_DIGITS
        notrack jmp *top_tile')

define(`WHOLE_PRODUCT', `add vn, result_limbs')

dnl  TWO_SIZES(name, most vn, most un + vn [, `code that sets rax'])
define(`TWO_SIZES', `GATE($1, FEWEST_LIMBS, `WITHIN(vn, 4, $2)
        lea     (un,vn), %rax
        cmp     $($3), %rax
        ja      L(outside)
        mov     un, %rax
        imul    vn, %rax
        cmp     $(FEWEST_LIMBS * FEWEST_LIMBS), %rax
        jb      L(outside)')
BODY($1, ifma, 5, un, vn)
        MULTIPLY($3, `WHOLE_PRODUCT', `$4')')

dnl  ONE_SIZE(name, least n, most n [, `WHOLE_PRODUCT'])
define(`ONE_SIZE', `SIZE_GATE($1, %rcx, $2, $3)
BODY($1, ifma, 4, %rcx)
        mov     %rcx, vn
        xchg    %rdx, %rcx
        MULTIPLY(2 * $3, `$4')')

dnl  The stack limits the basecases. mpn_mul and mpn_mul_n stop where GMP's Toom-Cook, over IFMA pieces, is faster.
TWO_SIZES(mul_basecase, 384, 768)
TWO_SIZES(toom22_mul, 192, 384)
TWO_SIZES(mul, 160, 768, `mov -8(rp,bytes), %rax')
ONE_SIZE(mul_n, FEWEST_LIMBS, 160, `WHOLE_PRODUCT')
ONE_SIZE(mullo_basecase, 16, 192)
