dnl  mp_limb_t mpn_lshift(rp, up, n, bits), mpn_lshiftc, mpn_rshift; void mpn_copyi(rp, up, n), mpn_copyd,
dnl  mpn_com. The contracts are in baseline/shift.asm and baseline/copy.asm.
dnl
dnl  The vectors at both ends are made first and stored last, so the loop between them can store to aligned
dnl  addresses, needs no remainder, and never reads what it has overwritten:
dnl
dnl      |    bottom     |                  |      top      |
dnl                  |    aligned    |    aligned    |

REGISTERS(`rp', %rdi, `up', %rsi, `n', %rdx, `bits', %ecx, `i', %r8, `own_bits', %xmm4, `other_bits', %xmm5)

dnl  The macros below take a vector's size as x or y.
define(`VECTOR', `%$1mm$2')
define(`VECTOR_LIMBS', `ifelse($1, x, 2, 4)')

dnl  MERGE(size, register) shifts the register's limbs, and fills them from their neighbours in register 3.
define(`MERGE', `IF(DIRECTION > 0, vpsrlq, vpsllq) own_bits, VECTOR($1, $2), VECTOR($1, $2)
        IF(DIRECTION > 0, vpsllq, vpsrlq) other_bits, VECTOR($1, 3), VECTOR($1, 3)
        vpor    VECTOR($1, 3), VECTOR($1, $2), VECTOR($1, $2)')

dnl  OWN_NEIGHBOURS(size, register) moves the register along by a limb into register 3, bringing in a zero.
define(`OWN_NEIGHBOURS', `ifelse($1, x,
`IF(DIRECTION > 0, vpsrldq, vpslldq) $(8), VECTOR(x, $2), %xmm3',
`vperm2i128 $(IF(DIRECTION > 0, 0x81, 0x08)), VECTOR(y, $2), VECTOR(y, $2), %ymm3
        vpalignr $(8), IF(DIRECTION > 0, `VECTOR(y, $2), %ymm3', `%ymm3, VECTOR(y, $2)'), %ymm3')')

dnl  MAKE(size, register, offset, index, has_neighbours) computes the result at that place.
define(`MAKE', `IF(COMPLEMENT && !SHIFTS, `vpxor LIMB(up, $3, $4), VECTOR($1, 6), VECTOR($1, $2)',
                                          `vmovdqu LIMB(up, $3, $4), VECTOR($1, $2)')
IF(SHIFTS, `IF($5, `vmovdqu LIMB(up, $3 + DIRECTION, $4), VECTOR($1, 3)', `OWN_NEIGHBOURS($1, $2)')
        MERGE($1, $2)
        IF(COMPLEMENT, `vpxor VECTOR($1, 6), VECTOR($1, $2), VECTOR($1, $2)')')')

define(`MAKE_ENDS', `IF(COMPLEMENT, `vpcmpeqd VECTOR($1, 6), VECTOR($1, 6), VECTOR($1, 6)')
        MAKE($1, 0, 0, , DIRECTION > 0)
        MAKE($1, 1, -VECTOR_LIMBS($1), n, DIRECTION < 0)')

define(`STORE_ENDS', `vmovdqu VECTOR($1, 0), (rp)
        vmovdqu VECTOR($1, 1), LIMB(rp, -VECTOR_LIMBS($1), n)
        ifelse($1, y, vzeroupper)
        KERNEL_RETURN')

dnl  From nine limbs, each end has a second vector.
define(`MAKE_INNER', `MAKE(y, 7, 4, , 1)
        MAKE(y, 8, -8, n, 1)')

define(`STORE_INNER', `vmovdqu %ymm7, LIMB(rp, 4)
        vmovdqu %ymm8, LIMB(rp, -8, n)')

define(`MIDDLE_PAIR', `MAKE(y, 2, 0, i, 1)
        MAKE(y, 9, 4, i, 1)
        vmovdqu %ymm2, LIMB(rp, 0, i)
        vmovdqu %ymm9, LIMB(rp, 4, i)')

dnl  ALIGNED_INDEX(address) sets i to the last aligned limb of rp at or below the address.
define(`ALIGNED_INDEX', `lea $1, i
        and     $(-32), i
        sub     rp, i
        shr     $(3), i')

define(`MIDDLE_UPWARDS', `ALIGNED_INDEX(`LIMB(rp, 8)')
        lea     -8(n), %r9
        .p2align 4
L(middle):
        MIDDLE_PAIR
        add     $(8), i
        cmp     %r9, i
        jb      L(middle)')

define(`MIDDLE_DOWNWARDS', `ALIGNED_INDEX(`LIMB(rp, -13, n)')
        .p2align 4
L(middle):
        MIDDLE_PAIR
        sub     $(8), i
        jg      L(middle)')

dnl  MOVE(name, direction of travel, shifts, complement)
define(`MOVE', `define(`DIRECTION', `($2)')define(`SHIFTS', $3)define(`COMPLEMENT', $4)
ENTRY($1)
BODY($1, avx2, eval(3 + $3), n)
IF($3, `vmovd bits, own_bits
        neg     bits
        and     $(63), bits
        vmovd   bits, other_bits
        IF($2 > 0, `mov (up), %rax', `mov LIMB(up, -1, n), %rax')
        IF($2 > 0, shl, shr) %cl, %rax')
        cmp     $(4), n
        jbe     L(four)
        MAKE_ENDS(y)
        cmp     $(8), n
        ja      L(many)
        STORE_ENDS(y)
        .p2align 6
L(four):
        cmp     $(2 + $3), n
        jb      L(few)
        MAKE_ENDS(x)
        STORE_ENDS(x)
L(many):
        MAKE_INNER
        cmp     $(16), n
        ja      L(long)
        STORE_INNER
        STORE_ENDS(y)
L(long):
        IF($2 > 0, `MIDDLE_UPWARDS', `MIDDLE_DOWNWARDS')
        STORE_INNER
        STORE_ENDS(y)
L(few):
        IF($4, `vpcmpeqd %xmm6, %xmm6, %xmm6')
        cmp     $(1), n
        IF($3, `ja L(two)', `jb L(done)')
        vmovq   (up), %xmm0
        IF($3, `IF($2 > 0, vpsrlq, vpsllq) own_bits, %xmm0, %xmm0')
        IF($4, `vpxor %xmm6, %xmm0, %xmm0')
        vmovq   %xmm0, (rp)
L(done):
        KERNEL_RETURN
IF($3, `L(two):
        MAKE(x, 0, 0, , 0)
        vmovdqu %xmm0, (rp)
        KERNEL_RETURN')')

MOVE(lshift, -1, 1, 0)
MOVE(lshiftc, -1, 1, 1)
MOVE(rshift, 1, 1, 0)
MOVE(copyi, 1, 0, 0)
MOVE(copyd, -1, 0, 0)
MOVE(com, 1, 0, 1)
