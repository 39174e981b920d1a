dnl  mp_limb_t mpn_addlsh_n(rp, up, vp, n, bits): {rp,n} = {up,n} + ({vp,n} << bits); returns the high limb.
dnl  The other forms have their shift in their name. sublsh is u - (v << bits) and returns the borrow;
dnl  rsblsh is (v << bits) - u and returns a signed limb. n >= 1. rp may lie at or below either source.
dnl  The shift is a multiplication by v = 2^bits.

REGISTERS(`rp', %rdi, `up', %rsi, `vp', %r11, `i', %rcx, `v', %r9, `carry', %r8, `sum', %r10)

define(`ADDLSH_STEP', `ACCUMULATE_STEP($1, add, vp, up)')
define(`SUBLSH_STEP', `ACCUMULATE_STEP($1, sub, vp, up)')
define(`RSBLSH_STEP', `ACCUMULATE_STEP($1, add, vp, up, `not sum')')

dnl  ADDLSH_N(name, bits or nothing, `STEP', bias), since -u = ~u + 1 - B^n
define(`ADDLSH_N', `
BODY($1, x86_64, ifelse($2, , 5, 4), i)
ifelse($2, , `xor DWORD(v), DWORD(v)
        bts     %r8, v', `mov $(1 << $2), DWORD(v)')
        mov     %rdx, vp
        ADVANCE_BY(i, 0, rp, up, vp)
        neg     i
        mov     $($4), DWORD(carry)
        EACH_LIMB(row, i, `$3')
        lea     -$4(carry), %rax
        KERNEL_RETURN')

ADDLSH_N(addlsh_n, , `ADDLSH_STEP', 0)
ADDLSH_N(addlsh1_n, 1, `ADDLSH_STEP', 0)
ADDLSH_N(addlsh2_n, 2, `ADDLSH_STEP', 0)
ADDLSH_N(sublsh1_n, 1, `SUBLSH_STEP', 0)
ADDLSH_N(rsblsh1_n, 1, `RSBLSH_STEP', 1)
ADDLSH_N(rsblsh2_n, 2, `RSBLSH_STEP', 1)
