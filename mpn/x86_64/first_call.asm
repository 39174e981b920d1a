dnl  Where a kernel's entry goes until its path is chosen, with its `struct kernel' in r11.

        .text
        .globl  limbtrace_mpn_first_call
        .hidden limbtrace_mpn_first_call
FUNCTION(limbtrace_mpn_first_call)
        endbr64
        _LT_GROW(56)
        _LT_EACH(`_LT_STORE', mov, 0, 8, 6, _LT_ARGUMENTS)
        mov     %r11, 48(%rsp)
        mov     %r11, %rdi
        call    limbtrace_mpn_resolve
        mov     48(%rsp), %r11
        _LT_EACH(`_LT_LOAD', mov, 0, 8, 6, _LT_ARGUMENTS)
        _LT_GROW(-56)
        jmp     *%rax
