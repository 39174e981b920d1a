/* Shifts, copies and other work on bits. */
#include "mpn/generic/limbs.h"

/* {rp,n} = ({up,n} << bits) ^ flip, from the top down; returns the bits shifted out. */
HELPER limb_t shift_left(limb_t *rp, const limb_t *up, long n, unsigned bits, limb_t flip)
{
    limb_t shifted_out = up[n - 1] >> (LIMB_BITS - bits);

    for (long i = n - 1; i > 0; i--)
        rp[i] = (up[i] << bits | up[i - 1] >> (LIMB_BITS - bits)) ^ flip;
    rp[0] = up[0] << bits ^ flip;
    return shifted_out;
}

limb_t GENERIC(lshift)(limb_t *rp, const limb_t *up, long n, unsigned bits)
{
    report_sizes(n, 0);
    return shift_left(rp, up, n, bits, 0);
}

limb_t GENERIC(rshift)(limb_t *rp, const limb_t *up, long n, unsigned bits)
{
    limb_t shifted_out = up[0] << (LIMB_BITS - bits);

    report_sizes(n, 0);
    for (long i = 0; i < n - 1; i++)
        rp[i] = up[i] >> bits | up[i + 1] << (LIMB_BITS - bits);
    rp[n - 1] = up[n - 1] >> bits;
    return shifted_out;
}

limb_t GENERIC(lshiftc)(limb_t *rp, const limb_t *up, long n, unsigned bits)
{
    report_sizes(n, 0);
    return shift_left(rp, up, n, bits, ~0UL);
}

void GENERIC(copyi)(limb_t *rp, const limb_t *up, long n)
{
    report_sizes(n, 0);
    for (long i = 0; i < n; i++)
        rp[i] = up[i];
}

void GENERIC(copyd)(limb_t *rp, const limb_t *up, long n)
{
    report_sizes(n, 0);
    for (long i = n - 1; i >= 0; i--)
        rp[i] = up[i];
}

void GENERIC(com)(limb_t *rp, const limb_t *up, long n)
{
    report_sizes(n, 0);
    for (long i = 0; i < n; i++)
        rp[i] = ~up[i];
}

/* Without an instruction for it, __builtin_popcountl is a call that may look the bytes up in a table. */
HELPER limb_t count_bits(limb_t limb)
{
    limb_t pairs = limb - (limb >> 1 & ~0UL / 3);
    limb_t nibbles = (pairs & ~0UL / 5) + (pairs >> 2 & ~0UL / 5);
    limb_t bytes = (nibbles + (nibbles >> 4)) & ~0UL / 17;

    return bytes * (~0UL / 255) >> (LIMB_BITS - 8);
}

limb_t GENERIC(popcount)(const limb_t *up, long n)
{
    limb_t count = 0;

    report_sizes(n, 0);
    for (long i = 0; i < n; i++)
        count += count_bits(up[i]);
    return count;
}
