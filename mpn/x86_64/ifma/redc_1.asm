dnl  mp_limb_t mpn_redc_1(rp, tp, mp, n, inverse) and mpn_redc_2: see baseline/redc_1.asm.
dnl  The low half of tp is shifted up to a whole number of digits, and each step clears one of them: it finds a
dnl  digit of q, adds that times mp to a window of vectors, and slides the window down a lane.
dnl
dnl  A trip through the vectors takes as long as several steps. So general registers repeat the sums for the next
dnl  LEAD digits, and fetch only the one above those from the window:
dnl
dnl      lane       ...    LEAD    LEAD - 1    ...       0
dnl      window     ...     |         .                  .          without tp, and without the carries
dnl      registers          +--> AHEAD(LEAD - 1) ... AHEAD(0)       which decides the digit of q

REGISTERS(`rp', %rdi, `tp', %rsi, `mp', %rdx, `n', %rcx, `inverse', %r8, `bytes', %r9, `scratch', %rax,
          `frame', %r12, `place', %r13, `digit_mask', %r14, `carry', %r15, `high', %rbp, `next_high', %r9,
          `steps', %rcx, `Q_DIGIT', %zmm27, `NOTHING', %zmm28, `PRODUCT', %zmm29)

define(`LEAD', 3)
define(`REDC_LIMBS', 78)
define(`REDC_VECTORS', VECTORS_FOR(REDC_LIMBS))
define(`FEWEST_REDC_VECTORS', VECTORS_FOR(FEWEST_LIMBS))

dnl  The frame has three rows, each with room for a vector of zeros after it, and then three vectors more.
define(`FRAME_ROW', `eval(64 * (($1) * (REDC_VECTORS + 1) + ($2)) + ifelse($3, , 0, 8 * ($3)))(frame)')
define(`MODULUS', `FRAME_ROW(0, $1, $2)')
define(`MODULUS_ABOVE', `FRAME_ROW(1, $1)')
define(`HIGH_HALF', `FRAME_ROW(2, $1)')
define(`LANE', `FRAME_ROW(3, 0, $1)')
define(`LOW_DIGIT', `FRAME_ROW(3, 1, $1)')
define(`RESULT_BYTES', `FRAME_ROW(3, 2)')

define(`AHEAD', `PICK($1, %r10, %r11, %rbx)')

dnl  FETCH_DIGIT(register) reads the digit of tp at bit `place', and moves on.
define(`FETCH_DIGIT', `mov DWORD(place), DWORD($1)
        shr     $(3), DWORD($1)
        mov     DWORD(place), DWORD(scratch)
        and     $(7), DWORD(scratch)
        shrx    scratch, (tp,$1), $1
        and     digit_mask, $1
        add     $(52), DWORD(place)')

dnl  rdx holds the digit of q in its top 52 bits, so that mulx splits a product where IFMA does.
define(`SCALAR_STEP', `mov AHEAD(0), %rdx
        imul    inverse, %rdx
        lea     (AHEAD(0),digit_mask), carry
        shr     $(52), carry
        mulx    LOW_DIGIT(0), high, high
        mulx    LOW_DIGIT(1), scratch, next_high
        lea     (AHEAD(1),carry), AHEAD(0)
        shr     $(12), scratch
        add     scratch, AHEAD(0)
        add     high, AHEAD(0)
FOR(`k', 1, LEAD - 1, `IF(k < LEAD - 1, `lea (AHEAD(k + 1),next_high), AHEAD(k)
        mulx    LOW_DIGIT(k + 1), scratch, next_high', `FETCH_DIGIT(AHEAD(k))
        add     next_high, AHEAD(k)
        mov     LOW_DIGIT(k + 1), scratch
        imul    %rdx, scratch')
        shr     $(12), scratch
        add     scratch, AHEAD(k)')
        add     LANE(LEAD), AHEAD(LEAD - 1)')

dnl  ABOVE(vectors, k) is the modulus one lane down. It is in a register if one is left.
define(`ABOVE', `IF(2 * $1 + $2 < 27, `Z(2 * $1 + $2)', `MODULUS_ABOVE($2)')')

dnl  STEPS(vectors) leaves the window in place of the modulus.
define(`STEPS', `FOR(`k', 0, $1 - 1, `CLEAR(Z(k))
        vmovdqa64 MODULUS(k), Z($1 + k)
        vmovdqa64 MODULUS(k + 1), PRODUCT
        valignq $(1), Z($1 + k), PRODUCT, PRODUCT
        vmovdqa64 PRODUCT, ABOVE($1, k)')
        .p2align 4
L(step$1):
        SCALAR_STEP
        shr     $(12), %rdx
        vpbroadcastq %rdx, Q_DIGIT
FOR(`k', 0, $1 - 1, `CLEAR(PRODUCT)
        vpmadd52huq Z($1 + k), Q_DIGIT, PRODUCT
        vpmadd52luq ABOVE($1, k), Q_DIGIT, PRODUCT
        valignq $(1), Z(k), IF(k < $1 - 1, `Z(k + 1)', `NOTHING'), Z(k)
        vpaddq  PRODUCT, Z(k), Z(k)
        IF(k == 0, `vmovdqa64 Z(0), LANE(0)')')
        dec     DWORD(steps)
        jns     L(step$1)
FOR(`k', 0, $1 - 1, `vmovdqa64 Z(k), MODULUS(k)')')

dnl  REDC(name, `code that fetches the inverse')
dnl  `place' starts as the number of bits in the top digit, which is where the second digit of tp starts.
dnl  The last vector packed is the one with the byte above the result, which holds the carry.
define(`REDC', `SIZE_GATE($1, n, FEWEST_LIMBS, REDC_LIMBS)
BODY($1, ifma, 5, n)
        $2
        KERNEL_SAVE(%rbx, %rbp, %r12, %r13, %r14, %r15)
        RESERVE_VECTORS(eval(3 * (REDC_VECTORS + 1) + 3), frame)
        movabs  $((1 << 52) - 1), digit_mask
FOR(`k', 0, LEAD, `mov eval(k * 13 / 2)(mp), scratch
        IF(k % 2, `shr $(4), scratch')
        and     digit_mask, scratch
        mov     scratch, LOW_DIGIT(k)')
        shl     $(12), inverse
        START_UNPACKING
        CLEAR(NOTHING)
        vmovdqa64 NOTHING, LANE(0)
        lea     (,n,8), bytes
        mov     bytes, RESULT_BYTES
        mov     frame, %r10
        UNPACK(modulus, mp, %r10)
        vmovdqa64 NOTHING, (%r10)
        lea     (,n,8), bytes
        lea     HIGH_HALF(0), %r10
        lea     (tp,bytes), %r11
        UNPACK(high_half, %r11, %r10)
        vmovdqa64 NOTHING, (%r10)

        imul    $(64), n, place
        TOP_DIGIT(n, steps)
        imul    $(52), steps, scratch
        sub     scratch, place
        mov     $(52), DWORD(scratch)
        sub     DWORD(place), DWORD(scratch)
        shlx    scratch, (tp), AHEAD(0)
        and     digit_mask, AHEAD(0)
FOR(`k', 1, LEAD - 1, `FETCH_DIGIT(AHEAD(k))')
        mov     DWORD(steps), %edx
        shr     $(3), %edx
        CASE_ADDRESS(window, %rdx, scratch, FEWEST_REDC_VECTORS - 1, REDC_VECTORS - 1)
        notrack jmp *%rdx
FOR(`vectors', FEWEST_REDC_VECTORS, REDC_VECTORS, `L(window`'decr(vectors)):
        STEPS(vectors)
        IF(vectors < REDC_VECTORS, `jmp L(join)')')

L(join):
        START_PACKING
        vpbroadcastq carry, EXCESS_BELOW
        mov     RESULT_BYTES, bytes
        mov     frame, %r10
L(pack):
        vpandq  eval(128 * (REDC_VECTORS + 1))(%r10), DIGIT_MASK, Z(0)
        vpaddq  (%r10), Z(0), Z(0)
        add     $(64), %r10
        PACK(Z(0))
        STORE_PACKED(Z(0), rp, pack, jge)
        vmovdqa64 Z(0), (frame)
        movzbl  VECTOR_BYTES`'(frame,bytes), %eax
        vzeroupper
        KERNEL_RETURN')

REDC(redc_1)
REDC(redc_2, `mov (inverse), inverse')
