dnl  The quadratic kernels work in strips. A strip multiplies up to eight limbs of one operand by each limb of
dnl  the other in turn, and keeps the running sum in a window of registers that slides up a limb a row:
dnl
dnl      before          W(2)  W(1)  W(0)
dnl      CF chain   +    lo2   lo1   lo0         rdx times the strip's three limbs
dnl      OF chain   hi2  hi1   hi0   (addend)
dnl      after      W(2) W(1)  W(0)  out
dnl
dnl  So a product costs mulx, adcx and adox, and only one limb a row touches the result in memory.
dnl  A kernel names the registers `low' and `out', and lists the window in WINDOW, caller-saved ones first.

        .section .rodata
        .p2align 3
.Lzero: .quad   0
define(`ZERO', `.Lzero(%rip)')

define(`W', `PICK($1, WINDOW)')
define(`BELOW', `IF($1 == 0, `out', `W($1 - 1)')')

dnl  SAVE_WINDOW(width) saves those of its registers that belong to the caller.
define(`SAVE_WINDOW', `FOR(`_k', 0, $1 - 1, `IF(regexp(W(_k), `rb\|r1[2-5]') >= 0, `KERNEL_SAVE(W(_k))')')')

dnl  LOAD_WINDOW and STORE_WINDOW(width, pointer, offset [, index])
define(`LOAD_WINDOW', `FOR(`_k', 0, $1 - 1, `mov LIMB($2, $3 + _k, $4), W(_k)')')
define(`STORE_WINDOW', `FOR(`_k', 0, $1 - 1, `mov W(_k), LIMB($2, $3 + _k, $4)')')

define(`CLEAR_FLAGS', `xor DWORD(low), DWORD(low)')

dnl  The rows take (width, strip pointer [, `addend']) and multiply by rdx.
dnl  FIRST_ROW starts from an empty window.
define(`FIRST_ROW', `mulx ($2), out, W(0)
        ifelse(`$3', , , `add $3, out')
FOR(`_k', 1, $1 - 1, `mulx LIMB($2, _k), low, W(_k)
        IF(_k == 1 && len(`$3') == 0, add, adc) low, W(_k - 1)')
        IF($1 > 1 || len(`$3'), `adc $(0), W($1 - 1)')')

dnl  LOW_ROW drops the top limb, so the window shrinks by one. It and NEXT_ROW need CF and OF clear.
define(`LOW_ROW', `mov W(0), out
        ifelse(`$3', , , `adox $3, out')
FOR(`_k', 0, $1 - 1, `mulx LIMB($2, _k), low, W(_k)
        adcx    low, BELOW(_k)
        IF(_k < $1 - 1, `adox W(_k + 1), W(_k)')')')

define(`NEXT_ROW', `LOW_ROW($@)
        IF($1 > 1 || len(`$3'), `adox ZERO, W($1 - 1)')
        adc     $(0), W($1 - 1)')

dnl  ROWS(name, width, strip pointer, multipliers, results, accumulate) runs a row for each index from i up to
dnl  -1. It needs CF and OF clear, as adding to a negative i leaves them.
define(`ROWS', `.p2align 4
L($1):
        mov     LIMB($4, 0, i), %rdx
        NEXT_ROW($2, $3, IF($6, ``LIMB($5, 0, i)''))
        mov     out, LIMB($5, 0, i)
        add     $(1), i
        jnz     L($1)')
