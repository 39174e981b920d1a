dnl  A gate sends a call to the IFMA body if its sizes are those at which IFMA wins, and otherwise to the body
dnl  that the kernel would have had. It runs before any hook, so a profile shows the body that did the work.

define(`FEWEST_LIMBS', 12)

dnl  GATE(name, least size, `tests that leave for L(outside)') also writes the kernel's `struct gate'.
define(`GATE', `_LT_END
        .section .data.rel.ro, "aw"
        .p2align 3
        .globl  limbtrace_mpn_gate_$1
        .hidden limbtrace_mpn_gate_$1
limbtrace_mpn_gate_$1:
        .quad   limbtrace_mpn_choose_$1, $2
        .text
        .p2align 6
        FUNCTION(limbtrace_mpn_choose_$1)
        endbr64
        $3
        jmp     .Llt.__gmpn_$1__ifma.start
L(outside):
        jmp     *16(%r11)')

dnl  WITHIN(register, least, most)
define(`WITHIN', `lea -$2($1), %rax
        cmp     $($3 - $2), %rax
        ja      L(outside)')

dnl  SIZE_GATE(name, size, least, most)
define(`SIZE_GATE', `GATE($1, $3, `WITHIN($2, $3, $4)')')
