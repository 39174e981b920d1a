dnl  mp_limb_t mpn_add_n(rp, up, vp, n), mpn_rsh1add_n and their kin: see baseline/. n >= 16.
dnl  Eight limbs are added without their carries. One addition of two bit masks, of the lanes that overflowed and
dnl  of those that would pass a carry on, then finds every lane that a carry reaches.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %rdx, `n', %rcx, `carry', %r8, `overflowed', %r9, `reached', %r10,
          `U_LIMBS', %zmm16, `V_LIMBS', %zmm17, `ONES', %zmm18, `SUMS', %zmm19, `SUMS_BELOW', %zmm20)

dnl  SUM_VECTOR(sums [, mask]) leaves in bit k of `reached' the carry into lane k, up to k = 8.
define(`SUM_VECTOR', `vmovdqu64 (up), U_LIMBS`'$2
        vmovdqu64 (vp), V_LIMBS`'$2
ifelse(COMBINE, adc, `vpaddq V_LIMBS, U_LIMBS, $1
        vpcmpltuq U_LIMBS, $1, %k2
        vpcmpeqq ONES, $1, %k3', `vpsubq V_LIMBS, U_LIMBS, $1
        vpcmpltuq V_LIMBS, U_LIMBS, %k2
        vpcmpeqq V_LIMBS, U_LIMBS, %k3')
        kmovw   %k2, DWORD(overflowed)
        kmovw   %k3, DWORD(reached)
        lea     (reached,overflowed,2), DWORD(overflowed)
        add     DWORD(overflowed), DWORD(carry)
        xor     DWORD(carry), DWORD(reached)
        shr     $(8), DWORD(carry)
        kmovw   DWORD(reached), %k2
        ifelse(COMBINE, adc, vpsubq, vpaddq) ONES, $1, $1{%k2}')

dnl  START_SUMS(name, instruction, argument_count, least n)
define(`START_SUMS', `define(`COMBINE', $2)
GATE($1, $4, `cmp $($4), n
        jb      L(outside)')
BODY($1, ifma, $3, n)
        IF($3 == 4, `xor DWORD(carry), DWORD(carry)')
        vpternlogq $(0xff), ONES, ONES, ONES')

dnl  MASK_LIMBS sets k1 to the first n lanes.
define(`MASK_LIMBS', `mov $(-1), %r11d
        bzhi    DWORD(n), %r11d, %r11d
        kmovw   %r11d, %k1')

define(`VECTOR_ADD_N', `START_SUMS($@)
        .p2align 4
L(vector):
        SUM_VECTOR(SUMS)
        vmovdqu64 SUMS, (rp)
        ADVANCE(8, rp, up, vp)
        sub     $(8), n
        cmp     $(8), n
        ja      L(vector)
        MASK_LIMBS
        SUM_VECTOR(SUMS, {%k1}{z})
        vmovdqu64 SUMS, (rp){%k1}
        shrx    DWORD(n), DWORD(reached), %eax
        and     $(1), %eax
        KERNEL_RETURN')

dnl  HALVE(sums, sums above) leaves their half in U_LIMBS.
define(`HALVE', `valignq $(1), $1, $2, U_LIMBS
        vpshrdq $(1), U_LIMBS, $1, U_LIMBS')

dnl  The last vector has at most seven limbs. The lane above them sums two zeros, and so holds the carry.
define(`VECTOR_RSH1ADD_N', `START_SUMS($@)
        mov     (up), %eax
        xor     (vp), %eax
        xor     DWORD(carry), %eax
        and     $(1), %eax
        SUM_VECTOR(SUMS_BELOW)
        ADVANCE(8, up, vp)
        sub     $(16), n
        .p2align 4
L(vector):
        SUM_VECTOR(SUMS)
        HALVE(SUMS_BELOW, SUMS)
        vmovdqu64 U_LIMBS, (rp)
        vmovdqa64 SUMS, SUMS_BELOW
        ADVANCE(8, rp, up, vp)
        sub     $(8), n
        jae     L(vector)
        add     $(8), n
        MASK_LIMBS
        SUM_VECTOR(SUMS, {%k1}{z})
        HALVE(SUMS_BELOW, SUMS)
        vmovdqu64 U_LIMBS, (rp)
        HALVE(SUMS, SUMS)
        vmovdqu64 U_LIMBS, LIMB(rp, 8){%k1}
        KERNEL_RETURN')

dnl  Vectors have the better throughput from 17 limbs, but the better latency only from about 40.
VECTOR_ADD_N(add_n, adc, 4, 48)
VECTOR_ADD_N(add_nc, adc, 5, 48)
VECTOR_ADD_N(sub_n, sbb, 4, 48)
VECTOR_ADD_N(sub_nc, sbb, 5, 48)
VECTOR_RSH1ADD_N(rsh1add_n, adc, 4, 25)
VECTOR_RSH1ADD_N(rsh1add_nc, adc, 5, 25)
VECTOR_RSH1ADD_N(rsh1sub_n, sbb, 4, 25)
VECTOR_RSH1ADD_N(rsh1sub_nc, sbb, 5, 25)
