/* Sums and differences in which an operand or the result is shifted. */
#include "mpn/generic/limbs.h"

enum operation { ADD, SUBTRACT, SUBTRACT_FROM };

HELPER limb_t combine(enum operation operation, limb_t u, limb_t v, limb_t *carry)
{
    if (operation == ADD)
        return add_limbs(u, v, carry);
    return operation == SUBTRACT ? subtract_limbs(u, v, carry) : subtract_limbs(v, u, carry);
}

/* Combines {up,n} with {vp,n} << bits; returns the carry or borrow limb, which SUBTRACT_FROM signs. */
HELPER limb_t combine_with_shifted(enum operation operation, limb_t *rp, const limb_t *up, const limb_t *vp,
                                   long n, unsigned bits)
{
    limb_t shifted_out = 0, carry = 0;

    report_sizes(n, 0);
    for (long i = 0; i < n; i++) {
        limb_t v = vp[i];

        rp[i] = combine(operation, up[i], v << bits | shifted_out, &carry);
        shifted_out = v >> (LIMB_BITS - bits);
    }
    return operation == SUBTRACT_FROM ? shifted_out - carry : shifted_out + carry;
}

/* Halves the result, whose carry or borrow becomes the top bit; returns the bit shifted out. */
HELPER limb_t combine_and_halve(enum operation operation, limb_t *rp, const limb_t *up, const limb_t *vp,
                                long n, limb_t carry)
{
    limb_t low = combine(operation, up[0], vp[0], &carry), shifted_out = low & 1;

    report_sizes(n, 0);
    for (long i = 1; i < n; i++) {
        limb_t high = combine(operation, up[i], vp[i], &carry);

        rp[i - 1] = low >> 1 | high << (LIMB_BITS - 1);
        low = high;
    }
    rp[n - 1] = low >> 1 | carry << (LIMB_BITS - 1);
    return shifted_out;
}

limb_t GENERIC(addlsh1_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_with_shifted(ADD, rp, up, vp, n, 1);
}

limb_t GENERIC(addlsh2_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_with_shifted(ADD, rp, up, vp, n, 2);
}

limb_t GENERIC(addlsh_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n, unsigned bits)
{
    return combine_with_shifted(ADD, rp, up, vp, n, bits);
}

limb_t GENERIC(sublsh1_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_with_shifted(SUBTRACT, rp, up, vp, n, 1);
}

limb_t GENERIC(rsblsh1_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_with_shifted(SUBTRACT_FROM, rp, up, vp, n, 1);
}

limb_t GENERIC(rsblsh2_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_with_shifted(SUBTRACT_FROM, rp, up, vp, n, 2);
}

limb_t GENERIC(rsh1add_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_and_halve(ADD, rp, up, vp, n, 0);
}

limb_t GENERIC(rsh1add_nc)(limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t carry)
{
    return combine_and_halve(ADD, rp, up, vp, n, carry);
}

limb_t GENERIC(rsh1sub_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    return combine_and_halve(SUBTRACT, rp, up, vp, n, 0);
}

limb_t GENERIC(rsh1sub_nc)(limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t carry)
{
    return combine_and_halve(SUBTRACT, rp, up, vp, n, carry);
}
