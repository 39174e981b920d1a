dnl  mp_bitcnt_t mpn_popcount(up, n): the number of set bits in {up,n}. n >= 1.
dnl  Every processor with AVX2 has popcnt.

REGISTERS(`up', %rdi, `i', %rsi)

define(`COUNT_STEP', `popcnt LIMB(up, $1, i), PICK($1, %r8, %r9, %r10, %r11)
        add     PICK($1, %r8, %r9, %r10, %r11), PICK($1 % 2, %rax, %rdx)')

ENTRY(popcount)
BODY(popcount, avx2, 2, i)
        xor     %eax, %eax
        xor     %edx, %edx
        ADVANCE_BY(i, 0, up)
        neg     i
        EACH_LIMB(count, i, `COUNT_STEP')
        add     %rdx, %rax
        KERNEL_RETURN
