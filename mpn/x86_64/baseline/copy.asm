dnl  void mpn_copyi(rp, up, n): {rp,n} = {up,n}, from the bottom up, so rp may lie at or below up. n >= 0.
dnl  mpn_com stores the complement. mpn_copyd goes from the top down, so rp may lie at or above up.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `ones', %xmm1)

dnl  COPY_LIMBS(move, offset)
define(`COPY_LIMBS', `$1 LIMB(up, $2), %xmm0
        IF(COMPLEMENT, `pxor ones, %xmm0')
        $1      %xmm0, LIMB(rp, $2)')

dnl  COPY(name, direction of travel, complement)
define(`COPY', `define(`COMPLEMENT', $3)
BODY($1, x86_64, 3, n)
        IF($2 < 0, `ADVANCE_BY(n, -1, rp, up)')
        IF($3, `pcmpeqd ones, ones')
        sub     $(4), n
        js      L(few)
        .p2align 4
L(four):
        COPY_LIMBS(movdqu, IF($2 > 0, 0, -1))
        COPY_LIMBS(movdqu, IF($2 > 0, 2, -3))
        ADVANCE(4 * $2, rp, up)
        sub     $(4), n
        jns     L(four)
L(few):
        test    $(2), n
        jz      L(last)
        COPY_LIMBS(movdqu, IF($2 > 0, 0, -1))
        ADVANCE(2 * $2, rp, up)
L(last):
        test    $(1), n
        jz      L(done)
        COPY_LIMBS(movq, 0)
L(done):
        KERNEL_RETURN')

COPY(copyi, 1, 0)
COPY(copyd, -1, 0)
COPY(com, 1, 1)
