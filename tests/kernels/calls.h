/* How to call each kernel: shared by the test programs and the benchmark. */
#ifndef TESTS_KERNELS_CALLS_H
#define TESTS_KERNELS_CALLS_H

#include "mpn/kernels.h"

#include <stdbool.h>

enum { MAX_ARGUMENTS = 7 };

/* Only some kernels set the high limb. */
typedef limb_pair_t (*any_kernel_t)(limb_t, limb_t, limb_t, limb_t, limb_t, limb_t, limb_t);

enum trait {
    IN_PLACE = 1 << 0,      /* the result may be a source */
    BELOW = 1 << 1,         /* or start below one */
    ABOVE = 1 << 2,         /* or start above one */
    NO_RESULT = 1 << 3,     /* returns nothing */
    TAKES_EMPTY = 1 << 4,   /* n may be 0 */
    DOUBLE_RESULT = 1 << 5, /* writes 2n limbs */
    CONSUMES_U = 1 << 6,    /* U has 2n limbs, and is scratch space afterwards */
    VARIABLE_TIME = 1 << 7, /* may branch on the operands */
    QUADRATIC = 1 << 8,
    RETURNS_PAIR = 1 << 9,
    TAKEOVER = 1 << 10, /* has no C twin, and is GMP's own at most sizes */
};

/* `arguments` has a letter for each argument:
 *   R U V  result and sources          n  size     m  V's size    f  fraction limbs
 *   l      any limb                    c  0 or 1   b  1 to 63
 *   d      a divisor                   i, z  its reciprocal and leading zeros
 *   o      the divisor's odd part      h, t  that part's inverse modulo B, and the trailing zeros
 *   j      -1 / V modulo B             J  points to the same modulo B^2
 *   x, y   the low limbs of U and V, made odd     X, Y  their second limbs
 *   s      scratch space for Toom-Cook, which also needs U and V to be of like size */
struct shape {
    const char *name;
    const char *arguments;
    unsigned traits;
};

/* Ends with a NULL name. */
extern const struct shape shapes[];

struct call {
    const struct shape *shape;
    long n, m;
    limb_t *r, *u, *v;
    limb_t limb;
    limb_t arguments[MAX_ARGUMENTS];
    limb_t inverse[2];
};

const struct shape *shape_named(const char *name);

/* Whether the contract allows these sizes; m counts only for a kernel with two operand sizes. */
bool takes_sizes(const struct shape *shape, long n, long m);

/* The only size that the kernel takes, or 0 if it takes any. */
long fixed_size(const struct shape *shape);

long result_limbs(const struct call *call);
long u_limbs(const struct call *call);
long v_limbs(const struct call *call);

/* Derives the arguments from the other fields; call->limb seeds the scalars. Makes a modulus odd. */
void set_arguments(struct call *call);

limb_t random_limb(void);
void seed_random(limb_t seed);

static inline limb_pair_t invoke(any_kernel_t kernel, const struct call *call)
{
    const limb_t *a = call->arguments;

    return kernel(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
}

/* Looks up __gmpn_NAME, or __gmpn_NAME__PATH unless path is NULL. Returns NULL if it is missing. */
any_kernel_t find_kernel(void *library, const char *name, const char *path);

#endif
