/* The entries of the functions that we take over only at some sizes. GMP's own must stay in the program to
 * serve the rest, so the link editor must never take one of these for it.
 *
 * In the shared library each has a hidden symbol version. The link editor and dlsym ignore such a symbol, while
 * the loader binds references that name no version to it, since it is the library's first. In the archive each
 * has the name that the link editor's --wrap option looks for. */
#include "mpn/hooks/limbtrace-asm.h"

.macro ENTRY symbol, kernel, size
        .text
        .p2align 5
        .globl  \symbol
        .type   \symbol, @function
\symbol:
        .cfi_startproc
        endbr64
        lea     \kernel(%rip), %r11
        cmp     8(%r11), \size
        jae     1f
        jmp     *16(%r11)
1:      jmp     *(%r11)
        .cfi_endproc
        .size   \symbol, . - \symbol
.endm

.macro TAKE_OVER name, size
#ifdef PIC
        ENTRY   limbtrace_mpn_enter_\name, limbtrace_mpn_\name, \size
        .symver limbtrace_mpn_enter_\name, __gmpn_\name\()@LIMBTRACE_TAKEOVER, remove
#else
        ENTRY   __wrap___gmpn_\name, limbtrace_mpn_\name, \size
#endif
.endm

        TAKE_OVER mul, %rdx
        TAKE_OVER mul_n, %rcx
        TAKE_OVER sqr, %rdx
        TAKE_OVER toom22_mul, %rdx
        TAKE_OVER toom2_sqr, %rdx
