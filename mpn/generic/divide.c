/* Division by one limb. As in GMP, the time taken may depend on the operands. */
#include "mpn/generic/limbs.h"

/* Divides (*remainder, low) by d, whose top bit is set, with inverse = (B^2 - 1) / d - B. The method is that
 * of Moller and Granlund, "Improved division by invariant integers". */
HELPER limb_t divide_step(limb_t *remainder, limb_t low, limb_t d, limb_t inverse)
{
    double_limb_t dividend = (double_limb_t)(*remainder + 1) << LIMB_BITS | low;
    limb_t quotient, fraction = split((double_limb_t)*remainder * inverse + dividend, &quotient);
    limb_t rest = low - quotient * d, too_large = -(limb_t)(rest > fraction);

    quotient += too_large;
    rest += d & too_large;
    if (__builtin_expect(rest >= d, 0)) {
        quotient++;
        rest -= d;
    }
    *remainder = rest;
    return quotient;
}

/* The top `bits` bits of a limb, where bits may be 0. */
HELPER limb_t top_bits(limb_t limb, int bits)
{
    return limb >> 1 >> (LIMB_BITS - 1 - bits);
}

HELPER limb_t divide(limb_t *qp, long fraction_n, const limb_t *up, long n, limb_t d, limb_t inverse,
                     int bits)
{
    limb_t remainder = n ? top_bits(up[n - 1], bits) : 0;

    report_sizes(n, 0);
    for (long i = n - 1; i >= 0; i--) {
        limb_t low = up[i] << bits | (i ? top_bits(up[i - 1], bits) : 0);

        qp[fraction_n + i] = divide_step(&remainder, low, d << bits, inverse);
    }
    for (long i = fraction_n - 1; i >= 0; i--)
        qp[i] = divide_step(&remainder, 0, d << bits, inverse);
    return remainder >> bits;
}

limb_t GENERIC(divrem_1)(limb_t *qp, long fraction_n, const limb_t *up, long n, limb_t d)
{
    int bits = __builtin_clzl(d);

    return divide(qp, fraction_n, up, n, d, (limb_t)(~(double_limb_t)0 / (d << bits)), bits);
}

limb_t GENERIC(preinv_divrem_1)(limb_t *qp, long fraction_n, const limb_t *up, long n, limb_t d,
                                limb_t inverse, int bits)
{
    return divide(qp, fraction_n, up, n, d, inverse, bits);
}

/* {qp,n} = ({up,n} >> bits) / d modulo B^n, for odd d and d * inverse = 1 modulo B.
 * Returns the top limb of the quotient. */
HELPER limb_t divide_hensel(limb_t *qp, const limb_t *up, long n, limb_t d, limb_t inverse, int bits)
{
    limb_t borrow = 0, high = 0;

    report_sizes(n, 0);
    for (long i = 0; i < n; i++) {
        limb_t above = i + 1 < n ? up[i + 1] << 1 << (LIMB_BITS - 1 - bits) : 0;

        qp[i] = subtract_limbs(up[i] >> bits | above, high, &borrow) * inverse;
        split((double_limb_t)qp[i] * d, &high);
    }
    return qp[n - 1];
}

HELPER limb_t divide_exactly(limb_t *qp, const limb_t *up, long n, limb_t d)
{
    int bits = __builtin_ctzl(d);
    limb_t odd = d >> bits, inverse = 3 * odd ^ 2;

    for (int right_bits = 5; right_bits < LIMB_BITS; right_bits *= 2)
        inverse *= 2 - odd * inverse;
    return divide_hensel(qp, up, n, odd, inverse, bits);
}

void GENERIC(divexact_1)(limb_t *qp, const limb_t *up, long n, limb_t d)
{
    divide_exactly(qp, up, n, d);
}

limb_t GENERIC(bdiv_q_1)(limb_t *rp, const limb_t *up, long n, limb_t v)
{
    return divide_exactly(rp, up, n, v);
}

limb_t GENERIC(pi1_bdiv_q_1)(limb_t *qp, const limb_t *up, long n, limb_t d, limb_t inverse, int bits)
{
    return divide_hensel(qp, up, n, d, inverse, bits);
}
