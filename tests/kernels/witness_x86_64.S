/* The parts of witness.c that must control the registers. */
#include "tests/kernels/witness.h"

#ifdef __x86_64__

#define TRAP_FLAG 0x100

.macro FUNCTION name
        .globl  \name
        .type   \name, @function
\name:
.endm

.macro TRASH registers:vararg
    .irp register, \registers
        movabs  $0xbad0bad0bad0bad0, %\register
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movq    %r11, %xmm\number
    .endr
        add     %r11, %r11
.endm

.macro CHECK_ALIGNMENT
        lea     8(%rsp), %r11
        test    $15, %r11b
        setnz   %r11b
        or      %r11b, stack_was_misaligned(%rip)
.endm

.macro HOOK name, note
FUNCTION \name
        CHECK_ALIGNMENT
        push    %rax
        call    \note
        pop     %rax
        TRASH   rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        ret
.endm

        .text
        HOOK    __cyg_profile_func_enter, note_enter
        HOOK    __cyg_profile_func_exit, note_exit
        HOOK    limbtrace_operand_sizes, note_sizes

/* Like glibc's, it keeps rax and the arguments, and finds the caller's caller through rbp. */
FUNCTION mcount
        CHECK_ALIGNMENT
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9
        push    %\register
    .endr
        mov     56(%rsp), %rdi
        mov     8(%rbp), %rsi
        call    note_mcount
    .irp register, r9, r8, rdi, rsi, rdx, rcx, rax
        pop     %\register
    .endr
        TRASH   r10, r11
        ret

/* limb_pair_t call_with_sentinels(kernel, arguments, clobbered, single_step) */
FUNCTION call_with_sentinels
        .set    number, 0
    .irp register, rbx, rbp, r12, r13, r14, r15
        push    %\register
        movabs  $SENTINEL + number, %\register
        .set    number, number + 1
    .endr
        push    %rdx
        push    %rdx
        push    48(%rsi)
        mov     %rdi, %r11
        mov     %rsi, %rax
        movzbl  %cl, %r10d
        imul    $TRAP_FLAG, %r10d
        .set    number, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9
        mov     8 * number(%rax), %\register
        .set    number, number + 1
    .endr
        pushf
        or      %r10, (%rsp)
        popf
        call    *%r11
        .globl  sentinel_return
sentinel_return:
        pushf
        andq    $~TRAP_FLAG, (%rsp)
        popf
        add     $16, %rsp
        pop     %rsi
        .set    number, SAVED_REGISTER_COUNT
    .irp register, r15, r14, r13, r12, rbp, rbx
        .set    number, number - 1
        movabs  $SENTINEL + number, %rcx
        cmp     %rcx, %\register
        setne   %cl
        or      %cl, (%rsi)
        pop     %\register
    .endr
        ret

#endif

        .section .note.GNU-stack, "", %progbits
