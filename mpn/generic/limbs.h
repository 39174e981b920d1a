/* What the C kernels share. The helpers carry no hooks, so a kernel is one call in a profile, and none
 * branches on the value of a limb. */
#ifndef MPN_GENERIC_LIMBS_H
#define MPN_GENERIC_LIMBS_H

#include "mpn/kernels.h"

#include <stddef.h>

typedef unsigned __int128 double_limb_t;

enum { LIMB_BITS = 8 * sizeof(limb_t) };

#define GENERIC(name) MPN_BODY(name, generic)
#define HELPER static inline __attribute__((always_inline, no_instrument_function, unused))

void limbtrace_operand_sizes(size_t first, size_t second) __attribute__((weak));

HELPER void report_sizes(long first, long second)
{
#ifdef PROFILING_instrument
    if (limbtrace_operand_sizes)
        limbtrace_operand_sizes(first, second);
#else
    (void)first, (void)second;
#endif
}

/* Returns the low limb of value and leaves the high one in *high. */
HELPER limb_t split(double_limb_t value, limb_t *high)
{
    *high = (limb_t)(value >> LIMB_BITS);
    return (limb_t)value;
}

HELPER limb_t add_limbs(limb_t u, limb_t v, limb_t *carry)
{
    limb_t sum = u + v, total = sum + *carry;

    *carry = (limb_t)(sum < u) + (total < sum);
    return total;
}

HELPER limb_t subtract_limbs(limb_t u, limb_t v, limb_t *borrow)
{
    limb_t difference = u - v, total = difference - *borrow;

    *borrow = (limb_t)(u < v) + (difference < total);
    return total;
}

/* {rp,n} = {up,n} + {vp,n} + carry; returns the carry. */
HELPER limb_t add_row(limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t carry)
{
    for (long i = 0; i < n; i++)
        rp[i] = add_limbs(up[i], vp[i], &carry);
    return carry;
}

/* {rp,n} = {up,n} * v + carry; returns the high limb. */
HELPER limb_t mul_row(limb_t *rp, const limb_t *up, long n, limb_t v, limb_t carry)
{
    for (long i = 0; i < n; i++)
        rp[i] = split((double_limb_t)up[i] * v + carry, &carry);
    return carry;
}

/* {rp,n} += {up,n} * v; returns the high limb. */
HELPER limb_t addmul_row(limb_t *rp, const limb_t *up, long n, limb_t v)
{
    limb_t carry = 0;

    for (long i = 0; i < n; i++)
        rp[i] = split((double_limb_t)up[i] * v + rp[i] + carry, &carry);
    return carry;
}

#endif
