/* Products. */
#include "mpn/generic/limbs.h"

limb_t GENERIC(mul_1)(limb_t *rp, const limb_t *up, long n, limb_t v)
{
    report_sizes(n, 0);
    return mul_row(rp, up, n, v, 0);
}

limb_t GENERIC(mul_1c)(limb_t *rp, const limb_t *up, long n, limb_t v, limb_t carry)
{
    report_sizes(n, 0);
    return mul_row(rp, up, n, v, carry);
}

limb_t GENERIC(addmul_1)(limb_t *rp, const limb_t *up, long n, limb_t v)
{
    report_sizes(n, 0);
    return addmul_row(rp, up, n, v);
}

limb_t GENERIC(submul_1)(limb_t *rp, const limb_t *up, long n, limb_t v)
{
    limb_t borrow = 0;

    report_sizes(n, 0);
    for (long i = 0; i < n; i++)
        rp[i] = ~split((double_limb_t)up[i] * v + ~rp[i] + borrow, &borrow);
    return borrow;
}

void GENERIC(mul_basecase)(limb_t *rp, const limb_t *up, long un, const limb_t *vp, long vn)
{
    report_sizes(un, vn);
    rp[un] = mul_row(rp, up, un, vp[0], 0);
    for (long i = 1; i < vn; i++)
        rp[un + i] = addmul_row(rp + i, up, un, vp[i]);
}

/* {rp,2n} = 2 * {rp,2n} + the squares of {up,n}'s limbs. */
HELPER void double_and_add_squares(limb_t *rp, const limb_t *up, long n)
{
    limb_t shifted_out = 0, carry = 0;

    for (long i = 0; i < n; i++) {
        limb_t high, low = split((double_limb_t)up[i] * up[i], &high);

        rp[2 * i] = add_limbs(add_limbs(rp[2 * i], rp[2 * i], &shifted_out), low, &carry);
        rp[2 * i + 1] = add_limbs(add_limbs(rp[2 * i + 1], rp[2 * i + 1], &shifted_out), high, &carry);
    }
}

void GENERIC(sqr_basecase)(limb_t *rp, const limb_t *up, long n)
{
    report_sizes(n, 0);
    rp[0] = rp[2 * n - 1] = 0;
    rp[n] = mul_row(rp + 1, up + 1, n - 1, up[0], 0);
    for (long i = 1; i < n - 1; i++)
        rp[n + i] = addmul_row(rp + 2 * i + 1, up + i + 1, n - i - 1, up[i]);
    double_and_add_squares(rp, up, n);
}

void GENERIC(mullo_basecase)(limb_t *rp, const limb_t *up, const limb_t *vp, long n)
{
    report_sizes(n, 0);
    mul_row(rp, up, n, vp[0], 0);
    for (long i = 1; i < n; i++)
        addmul_row(rp + i, up, n - i, vp[i]);
}

/* Montgomery's reduction. Each row clears a limb of up, and parks its carry there until the end. */
HELPER limb_t reduce(limb_t *rp, limb_t *up, const limb_t *mp, long n, limb_t inverse)
{
    report_sizes(n, 0);
    for (long i = 0; i < n; i++)
        up[i] = addmul_row(up + i, mp, n, up[i] * inverse);
    return add_row(rp, up + n, up, n, 0);
}

limb_t GENERIC(redc_1)(limb_t *rp, limb_t *up, const limb_t *mp, long n, limb_t inverse)
{
    return reduce(rp, up, mp, n, inverse);
}

limb_t GENERIC(redc_2)(limb_t *rp, limb_t *up, const limb_t *mp, long n, const limb_t *inverse)
{
    return reduce(rp, up, mp, n, inverse[0]);
}
