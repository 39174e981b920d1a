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
