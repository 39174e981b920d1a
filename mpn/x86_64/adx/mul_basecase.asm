dnl  void mpn_mul_basecase(rp, up, un, vp, vn): {rp,un+vn} = {up,un} * {vp,vn}.
dnl  un >= vn >= 1. rp overlaps neither source.
dnl  The first strip takes what is left of vp after cutting it into eights.

REGISTERS(`rp', %rdi, `up', %rsi, `un', %rdx, `vp', %rcx, `vn', %r8, `i', %r9, `low', %rax, `out', %r8,
          `WINDOW', `%r10, %r11, %rbx, %rbp, %r12, %r13, %r14, %r15',
          `minus_un', `0(%rsp)', `strips_left', `8(%rsp)')

dnl  STRIP(name, width, accumulate) starts with i = -un, and with rp and up just past un limbs.
define(`STRIP', `mov LIMB(up, 0, i), %rdx
        FIRST_ROW($2, vp, IF($3, ``LIMB(rp, 0, i)''))
        mov     out, LIMB(rp, 0, i)
        add     $(1), i
        IF($2 == 1, `jz L($1_done)')
        ROWS($1_rows, $2, vp, up, rp, $3)
L($1_done):
        STORE_WINDOW($2, rp, 0)')

define(`ONLY_STRIP', `BRANCH(`SAVE_WINDOW($1)
        STRIP(only$1, $1, 0)
        KERNEL_RETURN')')

ENTRY(mul_basecase, un)
BODY(mul_basecase, adx, 5, un, vn)
        ADVANCE_BY(un, 0, rp, up)
        mov     un, i
        neg     i
        cmp     $4, vn
        ja      L(wide)
        jb      L(narrow)
        ONLY_STRIP(4)
L(narrow):
        cmp     $2, vn
        ja      L(three)
        jb      L(one)
        ONLY_STRIP(2)
L(three):
        ONLY_STRIP(3)
L(one):
        ONLY_STRIP(1)

L(wide):
        SAVE_WINDOW(8)
        KERNEL_RESERVE(16)
        lea     -1(vn), %eax
        and     $7, %eax
        dec     vn
        shr     $3, vn
        mov     vn, strips_left
        mov     i, minus_un
        CASE_ADDRESS(first, %rax, %rdx, 0, 7)
        notrack jmp *%rax
FOR(`width', 1, 8, `L(first`'decr(width)):
        STRIP(start`'width, width, 0)
        ADVANCE(width, rp, vp)
        jmp     L(more)')
L(strip):
        mov     minus_un, i
        STRIP(next, 8, 1)
        ADVANCE(8, rp, vp)
L(more):
        decq    strips_left
        jns     L(strip)
        KERNEL_RETURN
