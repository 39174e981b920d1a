dnl  mp_limb_t mpn_lshift(rp, up, n, bits): {rp,n} = {up,n} << bits; returns the bits shifted out.
dnl  mpn_lshiftc stores the complement, and mpn_rshift shifts the other way.
dnl  n >= 1, 1 <= bits <= 63. rp may lie at or above up for left shifts, and at or below it for right shifts.
dnl  Two limbs at a time in SSE2, since shld and shrd are slow on many processors.

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `bits', %ecx, `limb', %r8,
          `own_bits', %xmm4, `other_bits', %xmm5, `ones', %xmm3)

dnl  SHIFT_LIMBS(move, offset) makes the one or two limbs at offset from those limbs and their neighbours.
define(`SHIFT_LIMBS', `$1 LIMB(up, $2), %xmm0
        $1      LIMB(up, $2 + DIRECTION), %xmm1
        IF(DIRECTION > 0, psrlq, psllq) own_bits, %xmm0
        IF(DIRECTION > 0, psllq, psrlq) other_bits, %xmm1
        por     %xmm1, %xmm0
        IF(COMPLEMENT, `pxor ones, %xmm0')
        $1      %xmm0, LIMB(rp, $2)')

dnl  SHIFT(name, direction of travel, complement)
define(`SHIFT', `define(`DIRECTION', `($2)')define(`COMPLEMENT', $3)
BODY($1, x86_64, 4, n)
        IF($2 < 0, `ADVANCE_BY(n, -1, rp, up)')
        IF($3, `pcmpeqd ones, ones')
        movd    bits, own_bits
        neg     bits
        and     $(63), bits
        movd    bits, other_bits
        mov     (up), %rax
        IF($2 > 0, shl, shr) %cl, %rax
        neg     bits
        sub     $(3), n
        js      L(few)
        .p2align 4
L(pair):
        SHIFT_LIMBS(movdqu, IF($2 > 0, 0, -1))
        ADVANCE(2 * $2, rp, up)
        sub     $(2), n
        jns     L(pair)
L(few):
        inc     n
        jnz     L(last)
        SHIFT_LIMBS(movq, 0)
        ADVANCE($2, rp, up)
L(last):
        mov     (up), limb
        IF($2 > 0, shr, shl) %cl, limb
        IF($3, `not limb')
        mov     limb, (rp)
        KERNEL_RETURN')

SHIFT(lshift, -1, 0)
SHIFT(lshiftc, -1, 1)
SHIFT(rshift, 1, 0)
