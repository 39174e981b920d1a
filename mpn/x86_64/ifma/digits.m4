dnl  IFMA multiplies digits of 52 bits, eight to a vector. So a vector of digits is 52 bytes of limbs, and each
dnl  pair of digits shares a byte:
dnl
dnl      byte    12 11 10  9  8  7  6  5  4  3  2  1  0
dnl              |    odd digit     |    even digit    |
dnl
dnl  A kernel names the general registers `bytes' and `scratch', and may use zmm0 to zmm23 as it likes.

define(`VECTOR_BYTES', 52)
define(`VECTORS_FOR', `eval((8 * ($1) + VECTOR_BYTES - 1) / VECTOR_BYTES)')
define(`Z', `%zmm`'eval($1)')

define(`SPREAD', %zmm31)
define(`NIBBLES', %zmm30)
define(`DIGIT_MASK', %zmm29)
define(`EVEN_BYTES', %zmm28)
define(`ODD_BYTES', %zmm27)
define(`EVEN_BITS', %zmm26)
define(`EXCESS_BELOW', %zmm25)
define(`SPARE', %zmm24)

        .section .rodata
        .p2align 6
.Lspread:
FOR(`k', 0, 63, `.byte eval(k / 8 * 13 / 2 + k % 8)')
.Lnibbles:
        .quad   0, 4, 0, 4, 0, 4, 0, 4
.Leven_bytes:
FOR(`k', 0, 63, `.byte eval(k / 13 * 16 + k % 13 & 63)')
.Lodd_bytes:
FOR(`k', 0, 63, `.byte eval(k / 13 * 16 + k % 13 + 2 & 63)')
.Leven_bits:
FOR(`k', 0, 63, `.byte IF(k % 13 < 6, 0xff, IF(k % 13 == 6, 0x0f, 0))')
.Ldigit_mask:
        .quad   (1 << 52) - 1

define(`CLEAR', `_CLEAR(patsubst($1, z, x))')
define(`_CLEAR', `IF(substr($1, 4) < 16, vpxor, vpxord) $1, $1, $1')

dnl  RESERVE_VECTORS(count, register) points the register at room for that many. A frame of more than a page is
dnl  touched a page at a time, so that it cannot step over a guard.
define(`RESERVE_VECTORS', `_RESERVE_PAGES(eval(64 * ($1) + 56))
        lea     63(%rsp), $2
        and     $(-64), $2')
define(`_RESERVE_PAGES', `IF($1 <= 4032, `KERNEL_RESERVE($1)', `KERNEL_RESERVE(4032)
        test    %eax, (%rsp)
        _RESERVE_PAGES(eval($1 - 4032))')')

dnl  MASK_BYTES sets k1 to the first `bytes' bytes of a vector, for bytes < 256.
define(`MASK_BYTES', `mov $(-1), scratch
        bzhi    bytes, scratch, scratch
        kmovq   scratch, %k1')

dnl  TOP_DIGIT(limbs, register) finds the place of the top digit, (16 * limbs - 1) / 13, for up to 1,000 limbs.
define(`TOP_DIGIT', `imul $(16 * 20165), DWORD($1), DWORD($2)
        sub     $(20165), DWORD($2)
        shr     $(18), DWORD($2)')

define(`START_UNPACKING', `vmovdqa64 .Lspread(%rip), SPREAD
        vmovdqa64 .Lnibbles(%rip), NIBBLES')

dnl  UNPACK(name, limbs, digits) stores the digits of `bytes' bytes, padded with zeros to whole vectors, and
dnl  moves both pointers past them. A digit's top 12 bits are junk, which IFMA ignores.
define(`UNPACK', `cmp $(64), bytes
        jb      L($1_last)
L($1_whole):
        vpermb  ($2), SPREAD, SPARE
        _STORE_DIGITS($2, $3)
        cmp     $(64), bytes
        jae     L($1_whole)
L($1_last):
        MASK_BYTES
        vmovdqu8 ($2), SPARE{%k1}{z}
        vpermb  SPARE, SPREAD, SPARE
        _STORE_DIGITS($2, $3)
        jg      L($1_last)')
define(`_STORE_DIGITS', `vpsrlvq NIBBLES, SPARE, SPARE
        vmovdqa64 SPARE, ($2)
        add     $(VECTOR_BYTES), $1
        add     $(64), $2
        sub     $(VECTOR_BYTES), bytes')

define(`START_PACKING', `vpbroadcastq .Ldigit_mask(%rip), DIGIT_MASK
        vmovdqa64 .Leven_bytes(%rip), EVEN_BYTES
        vmovdqa64 .Lodd_bytes(%rip), ODD_BYTES
        vmovdqa64 .Leven_bits(%rip), EVEN_BITS
        CLEAR(EXCESS_BELOW)
        kxorw   %k0, %k0, %k4')

dnl  PACK(vector) turns the next eight sums of up to 64 bits into 52 bytes of the result.
dnl  Each sum hands its excess up a lane. After that a lane carries one or nothing, and one addition of two bit
dnl  masks, of the lanes that overflow and of those that are full, finds every lane that a carry reaches.
dnl  k4 keeps its carry for the next vector. Subtracting DIGIT_MASK adds one to a lane's low 52 bits.
define(`PACK', `vpsrlq $(52), $1, SPARE
        vpandq  DIGIT_MASK, $1, $1
        valignq $(7), EXCESS_BELOW, SPARE, EXCESS_BELOW
        vpaddq  EXCESS_BELOW, $1, $1
        vmovdqa64 SPARE, EXCESS_BELOW
        vpcmpgtq DIGIT_MASK, $1, %k2
        vpcmpeqq DIGIT_MASK, $1, %k3
        kaddw   %k2, %k2, %k2
        kaddw   %k3, %k2, %k2
        kaddw   %k4, %k2, %k4
        kxorw   %k4, %k3, %k2
        kshiftrw $(8), %k4, %k4
        vpsubq  DIGIT_MASK, $1, $1{%k2}
        vpsllvq NIBBLES, $1, $1
        vpermb  $1, ODD_BYTES, SPARE
        vpermb  $1, EVEN_BYTES, $1
        vpternlogq $(0xe4), EVEN_BITS, SPARE, $1')

dnl  STORE_PACKED(vector, result, next, jump) stores what fits in the result's remaining `bytes'. It goes to
dnl  `next' as long as `jump' holds of the bytes then left. The following store covers the 12 bytes too many.
define(`STORE_PACKED', `cmp $(64), bytes
        jb      L($3_last)
        vmovdqu64 $1, ($2)
        add     $(VECTOR_BYTES), $2
        sub     $(VECTOR_BYTES), bytes
        jmp     L($3)
L($3_last):
        MASK_BYTES
        vmovdqu8 $1, ($2){%k1}
        add     $(VECTOR_BYTES), $2
        sub     $(VECTOR_BYTES), bytes
        $4      L($3)')
