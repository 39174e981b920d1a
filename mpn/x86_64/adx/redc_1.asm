dnl  mp_limb_t mpn_redc_1(rp, tp, mp, n, inverse) and mpn_redc_2: see baseline/redc_1.asm.
dnl  A strip first finds up to eight limbs of q, from the same number of limbs of tp and mp, and then runs those
dnl  over the rest of mp. It parks its last window in the limbs of tp that it has cleared.

dnl  QUOTIENT_ROW(width [, place for q]) clears the window's lowest limb.
define(`QUOTIENT_ROW', `mov W(0), %rdx
        imul    inverse, %rdx
        ifelse(`$2', , , `mov %rdx, $2')
        CLEAR_FLAGS
        NEXT_ROW($1, mp)')

define(`WHOLE_REDUCTION', `BRANCH(`SAVE_WINDOW($1)
        LOAD_WINDOW($1, tp, 0)
FOR(`k', 1, $1, `QUOTIENT_ROW($1)')
        xor     %eax, %eax
FOR(`k', 0, $1 - 1, `adc LIMB(tp, $1 + k), W(k)')
        STORE_WINDOW($1, rp, 0)
        setc    %al
        KERNEL_RETURN')')

dnl  A window of more than eight limbs takes the registers of rp, inverse and tp, which wait on the stack.
define(`WIDE_REDUCTION', `BRANCH(`SAVE_WINDOW(8)
        KERNEL_RESERVE(32)
        mov     rp, (%rsp)
        mov     tp, 8(%rsp)
        mov     inverse, 16(%rsp)
        movl    $($1), 24(%rsp)
pushdef(`inverse', 16(%rsp))
        LOAD_WINDOW($1, tp, 0)
        .p2align 4
L(wide$1):
        QUOTIENT_ROW($1)
        decl    24(%rsp)
        jnz     L(wide$1)
popdef(`inverse')
        mov     (%rsp), %rcx
        mov     8(%rsp), %rdx
        xor     %eax, %eax
FOR(`k', 0, $1 - 1, `adc LIMB(%rdx, $1 + k), W(k)')
        STORE_WINDOW($1, %rcx, 0)
        setc    %al
        KERNEL_RETURN')')

dnl  STRIP(name, width) moves tp on by its width.
define(`STRIP', `LOAD_WINDOW($2, tp, 0)
        mov     $(-$2), i
L($1_quotient):
        QUOTIENT_ROW($2, `LIMB(%rsp, $2, i)')
        inc     i
        jnz     L($1_quotient)
        mov     total_limbs, i
        ADVANCE_BY(i, 0, tp)
        mov     mp_end, mp
        neg     i
        add     $($2), i
        ROWS($1_rows, $2, %rsp, mp, tp, 1)
        mov     total_limbs, i
        neg     i
        ADVANCE_BY(i, 0, mp)
        ADVANCE_BY(i, $2, tp)
        STORE_WINDOW($2, tp, -$2)')

define(`JOIN_STEP', `mov LIMB(tp, $1), out
        adc     LIMB(mp, $1), out
        mov     out, LIMB(rp, $1)')

dnl  REDC(name, `code that fetches the inverse')
define(`REDC', `
REGISTERS(`rp', %rdi, `tp', %rsi, `mp', %r9, `n', %rcx, `inverse', %r8, `low', %rax, `out', %rcx,
          `WINDOW', `%r10, %r11, %rbx, %rbp, %r12, %r13, %r14, %r15, %rdi, %r8, %rsi')
ENTRY($1, n)
BODY($1, adx, 5, n)
        $2
        mov     %rdx, mp
        cmp     $(11), n
        ja      L(large)
        CASE_ADDRESS(whole, n, %rax, 1, 11)
        notrack jmp *n
FOR(`size', 1, 11, `.p2align 4
L(whole`'size):
        IF(size <= 8, `WHOLE_REDUCTION(size)', `WIDE_REDUCTION(size)')')

REASSIGN(`i', %rdi, `total_limbs', `64(%rsp)', `mp_end', `72(%rsp)', `result', `80(%rsp)', `tp_middle', `88(%rsp)')
L(large):
        SAVE_WINDOW(8)
        KERNEL_RESERVE(96)
        mov     rp, result
        mov     n, total_limbs
        lea     LIMB(mp, 0, n), %rax
        mov     %rax, mp_end
        lea     LIMB(tp, 0, n), %rax
        mov     %rax, tp_middle
        and     $(7), n
        CASE_ADDRESS(first, n, %rax, 0, 7)
        notrack jmp *n
FOR(`width', 1, 7, `L(first`'width):
        STRIP(start`'width, width)
        jmp     L(first0)')
L(first0):
        STRIP(next, 8)
        cmp     tp_middle, tp
        jne     L(first0)

        mov     result, rp
        lea     LIMB(tp, 0), mp
        mov     total_limbs, %rdx
        lea     (,%rdx,8), %rax
        sub     %rax, tp
        LONG_CARRY_LOOP(%rdx, `rp, tp, mp', `xor %eax, %eax', `JOIN_STEP', `RETURN_CARRY')')

REDC(redc_1)
REDC(redc_2, `mov (inverse), inverse')
