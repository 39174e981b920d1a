/* Sums and differences. */
#include "mpn/generic/limbs.h"

HELPER limb_t sub_row(limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t borrow)
{
    for (long i = 0; i < n; i++)
        rp[i] = subtract_limbs(up[i], vp[i], &borrow);
    return borrow;
}

limb_t GENERIC(add_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    report_sizes(n, 0);
    return add_row(rp, up, vp, n, 0);
}

limb_t GENERIC(add_nc)(limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t carry)
{
    report_sizes(n, 0);
    return add_row(rp, up, vp, n, carry);
}

limb_t GENERIC(sub_n)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    report_sizes(n, 0);
    return sub_row(rp, up, vp, n, 0);
}

limb_t GENERIC(sub_nc)(limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t carry)
{
    report_sizes(n, 0);
    return sub_row(rp, up, vp, n, carry);
}
