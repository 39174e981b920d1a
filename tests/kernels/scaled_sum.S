/* double scaled_sum(const long *values, long count, double scale), as a user of the hook macros writes it. */
#ifndef WITH_M4
#include <limbtrace-asm.h>
#endif

KERNEL(scaled_sum, 2, %rsi, %rsi, 1)
        KERNEL_SAVE(%r12, %rbx)
        KERNEL_RESERVE(24)
        xor     %ebx, %ebx
        test    %rsi, %rsi
        jnz     1f
        xorps   %xmm0, %xmm0
        KERNEL_RETURN
1:      mov     -8(%rdi,%rsi,8), %r12
        add     %r12, %rbx
        dec     %rsi
        jnz     1b
        cvtsi2sd %rbx, %xmm1
        mulsd   %xmm1, %xmm0
        KERNEL_RETURN

#ifndef WITH_M4
KERNEL_END(scaled_sum)
#endif
