dnl  mp_bitcnt_t mpn_popcount(up, n): the number of set bits in {up,n}. n >= 1.
dnl  Sums pairs of bits, then nibbles, then bytes, for two limbs at a time.

REGISTERS(`up', %rdi, `n', %rsi, `limbs', %xmm0, `other', %xmm1, `total', %xmm2, `zero', %xmm3,
          `mask1', %xmm4, `mask2', %xmm5, `mask4', %xmm6)

dnl  SUM_FIELDS(bits) adds neighbouring fields of that width.
define(`SUM_FIELDS', `movdqa limbs, other
        psrlq   $($1), other
        pand    mask$1, limbs
        pand    mask$1, other
        paddq   other, limbs')

dnl  FILL(register, four bytes)
define(`FILL', `mov $($2), %eax
        movd    %eax, $1
        pshufd  $(0), $1, $1')

BODY(popcount, x86_64, 2, n)
        FILL(mask1, 0x55555555)
        FILL(mask2, 0x33333333)
        FILL(mask4, 0x0f0f0f0f)
        pxor    zero, zero
        pxor    total, total
        movq    LIMB(up, -1, n), limbs
        btr     $0, n
        jc      L(count)
        jmp     L(more)
L(pair):
        movdqu  LIMB(up, 0, n), limbs
L(count):
        SUM_FIELDS(1)
        SUM_FIELDS(2)
        SUM_FIELDS(4)
        psadbw  zero, limbs
        paddq   limbs, total
L(more):
        sub     $2, n
        jns     L(pair)
        movhlps total, limbs
        paddq   limbs, total
        movq    total, %rax
        KERNEL_RETURN
