/* The list of kernels and their signatures. Each has GMP's contract for the function of that name. */
#ifndef MPN_KERNELS_H
#define MPN_KERNELS_H

typedef unsigned long limb_t;

/* X(name, signature, audience, tuned path)
 * A DOCUMENTED kernel is in GMP's manual; the contract of an INTERNAL one may change with GMP's version.
 * Every kernel has the paths generic and x86_64. Its tuned path is the one that its entry falls into. */
#define MPN_KERNELS(X)                             \
    X(add_n, COMBINE, DOCUMENTED, x86_64)          \
    X(sub_n, COMBINE, DOCUMENTED, x86_64)          \
    X(mul_1, SCALE, DOCUMENTED, x86_64)            \
    X(addmul_1, SCALE, DOCUMENTED, x86_64)         \
    X(submul_1, SCALE, DOCUMENTED, x86_64)         \
    X(add_nc, COMBINE_WITH_LIMB, INTERNAL, x86_64) \
    X(sub_nc, COMBINE_WITH_LIMB, INTERNAL, x86_64) \
    X(mul_1c, SCALE_WITH_CARRY, INTERNAL, x86_64)  \
    X(lshift, SHIFT, DOCUMENTED, x86_64)           \
    X(rshift, SHIFT, DOCUMENTED, x86_64)           \
    X(mul_basecase, MULTIPLY, INTERNAL, x86_64)    \
    X(sqr_basecase, UNARY, INTERNAL, x86_64)

/* A signature is X(name, result, parameters, arguments). */
/* clang-format off */
#define MPN_UNARY(X, name) X(name, void, (limb_t *rp, const limb_t *up, long n), (rp, up, n))
#define MPN_COMBINE(X, name) \
    X(name, limb_t, (limb_t *rp, const limb_t *up, const limb_t *vp, long n), (rp, up, vp, n))
#define MPN_COMBINE_WITH_LIMB(X, name) \
    X(name, limb_t, (limb_t *rp, const limb_t *up, const limb_t *vp, long n, limb_t limb), (rp, up, vp, n, limb))
#define MPN_SCALE(X, name) X(name, limb_t, (limb_t *rp, const limb_t *up, long n, limb_t v), (rp, up, n, v))
#define MPN_SCALE_WITH_CARRY(X, name) \
    X(name, limb_t, (limb_t *rp, const limb_t *up, long n, limb_t v, limb_t carry), (rp, up, n, v, carry))
#define MPN_SHIFT(X, name) \
    X(name, limb_t, (limb_t *rp, const limb_t *up, long n, unsigned bits), (rp, up, n, bits))
#define MPN_MULTIPLY(X, name) \
    X(name, void, (limb_t *rp, const limb_t *up, long un, const limb_t *vp, long vn), (rp, up, un, vp, vn))
/* clang-format on */

/* The symbol of one path's body. gprof drops names that hold a dot, hence the underscores. */
#define MPN_BODY(name, path) __gmpn_##name##__##path

#define MPN_PROTOTYPE(symbol, result, parameters, arguments) result symbol parameters;
#define MPN_DECLARE_GENERIC(name, signature, audience, tuned) \
    MPN_##signature(MPN_PROTOTYPE, MPN_BODY(name, generic))
MPN_KERNELS(MPN_DECLARE_GENERIC)

#endif
