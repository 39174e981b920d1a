#include "tests/kernels/calls.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { UPWARDS = IN_PLACE | BELOW, DOWNWARDS = IN_PLACE | ABOVE, DIVIDES = IN_PLACE | VARIABLE_TIME };

const struct shape shapes[] = {
    {"add_n", "RUVn", UPWARDS},
    {"add_nc", "RUVnc", UPWARDS},
    {"sub_n", "RUVn", UPWARDS},
    {"sub_nc", "RUVnc", UPWARDS},
    {"addlsh1_n", "RUVn", UPWARDS},
    {"addlsh2_n", "RUVn", UPWARDS},
    {"addlsh_n", "RUVnb", UPWARDS},
    {"sublsh1_n", "RUVn", UPWARDS},
    {"rsblsh1_n", "RUVn", UPWARDS},
    {"rsblsh2_n", "RUVn", UPWARDS},
    {"rsh1add_n", "RUVn", UPWARDS},
    {"rsh1add_nc", "RUVnc", UPWARDS},
    {"rsh1sub_n", "RUVn", UPWARDS},
    {"rsh1sub_nc", "RUVnc", UPWARDS},
    {"mul_1", "RUnl", UPWARDS},
    {"mul_1c", "RUnll", UPWARDS},
    {"addmul_1", "RUnl", IN_PLACE},
    {"submul_1", "RUnl", IN_PLACE},
    {"mul_basecase", "RUnVm", QUADRATIC | NO_RESULT},
    {"sqr_basecase", "RUn", QUADRATIC | NO_RESULT | DOUBLE_RESULT},
    {"mullo_basecase", "RUVn", QUADRATIC | NO_RESULT},
    {"redc_1", "RUVnj", QUADRATIC | CONSUMES_U | IN_PLACE},
    {"redc_2", "RUVnJ", QUADRATIC | CONSUMES_U | IN_PLACE},
    {"lshift", "RUnb", DOWNWARDS},
    {"lshiftc", "RUnb", DOWNWARDS},
    {"rshift", "RUnb", UPWARDS},
    {"copyi", "RUn", UPWARDS | NO_RESULT | TAKES_EMPTY},
    {"copyd", "RUn", DOWNWARDS | NO_RESULT | TAKES_EMPTY},
    {"com", "RUn", UPWARDS | NO_RESULT},
    {"popcount", "Un", 0},
    {"divrem_1", "RfUnd", DIVIDES | TAKES_EMPTY},
    {"preinv_divrem_1", "RfUndiz", DIVIDES},
    {"divexact_1", "RUnd", DIVIDES | BELOW | NO_RESULT},
    /* What these two return differs between builds of GMP, which ignores it. */
    {"bdiv_q_1", "RUnd", DIVIDES | BELOW | NO_RESULT},
    {"pi1_bdiv_q_1", "RUnoht", DIVIDES | BELOW | NO_RESULT},
    {"gcd_11", "xy", VARIABLE_TIME},
    {"gcd_22", "XxYy", VARIABLE_TIME | RETURNS_PAIR},
    {"mul", "RUnVm", TAKEOVER | QUADRATIC},
    {"mul_n", "RUVn", TAKEOVER | QUADRATIC | NO_RESULT | DOUBLE_RESULT},
    {"sqr", "RUn", TAKEOVER | QUADRATIC | NO_RESULT | DOUBLE_RESULT},
    {"toom22_mul", "RUnVms", TAKEOVER | QUADRATIC | NO_RESULT},
    {"toom2_sqr", "RUns", TAKEOVER | QUADRATIC | NO_RESULT | DOUBLE_RESULT},
    {NULL, NULL, 0},
};

const struct shape *shape_named(const char *name)
{
    const struct shape *shape = shapes;

    while (strcmp(shape->name, name) != 0)
        shape++;
    return shape;
}

bool takes_sizes(const struct shape *shape, long n, long m)
{
    enum { FEWEST_TOOM_LIMBS = 8 };

    return !strchr(shape->arguments, 's') ||
           (n >= FEWEST_TOOM_LIMBS && (!strchr(shape->arguments, 'm') || 4 * n < 5 * m));
}

long fixed_size(const struct shape *shape)
{
    return strchr(shape->arguments, 'x') ? (long)strlen(shape->arguments) / 2 : 0;
}

long result_limbs(const struct call *call)
{
    if (!strchr(call->shape->arguments, 'R'))
        return 0;
    if (strpbrk(call->shape->arguments, "mf"))
        return call->n + call->m;
    return call->shape->traits & DOUBLE_RESULT ? 2 * call->n : call->n;
}

long u_limbs(const struct call *call)
{
    return call->shape->traits & CONSUMES_U ? 2 * call->n : call->n;
}

long v_limbs(const struct call *call)
{
    if (!strpbrk(call->shape->arguments, "Vy"))
        return 0;
    return strchr(call->shape->arguments, 'm') ? call->m : call->n;
}

static unsigned __int128 inverse_of(unsigned __int128 odd)
{
    unsigned __int128 inverse = odd;

    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

static void invert_modulus(struct call *call)
{
    call->v[0] |= 1;

    unsigned __int128 inverse =
        -inverse_of((unsigned __int128)(call->n > 1 ? call->v[1] : 0) << 64 | call->v[0]);

    call->inverse[0] = (limb_t)inverse;
    call->inverse[1] = (limb_t)(inverse >> 64);
}

/* The ABI lets the top half of a register that holds an int be anything. */
static limb_t as_int(limb_t value)
{
    return 0xdeadbeefUL << 32 | value;
}

void set_arguments(struct call *call)
{
    if (strpbrk(call->shape->arguments, "jJ"))
        invert_modulus(call);

    static limb_t scratch[1 << 12];
    long size = fixed_size(call->shape);
    limb_t d = call->limb ? call->limb : 1, odd = d >> __builtin_ctzl(d);
    const limb_t by_letter[] = {
        ['R'] = (limb_t)call->r,
        ['U'] = (limb_t)call->u,
        ['V'] = (limb_t)call->v,
        ['s'] = (limb_t)scratch,
        ['n'] = call->n,
        ['m'] = call->m,
        ['f'] = call->m,
        ['l'] = call->limb,
        ['c'] = call->limb & 1,
        ['b'] = as_int(1 + call->limb % 63),
        ['d'] = d,
        ['i'] = (limb_t)(~(unsigned __int128)0 / (d << __builtin_clzl(d))),
        ['z'] = as_int(__builtin_clzl(d)),
        ['o'] = odd,
        ['h'] = (limb_t)inverse_of(odd),
        ['t'] = as_int(__builtin_ctzl(d)),
        ['j'] = call->inverse[0],
        ['J'] = (limb_t)call->inverse,
        ['x'] = size > 0 ? call->u[0] | 1 : 0,
        ['y'] = size > 0 ? call->v[0] | 1 : 0,
        ['X'] = size > 1 ? call->u[1] : 0,
        ['Y'] = size > 1 ? call->v[1] : 0,
    };

    for (int i = 0; call->shape->arguments[i]; i++)
        call->arguments[i] = by_letter[(unsigned char)call->shape->arguments[i]];
}

static unsigned __int128 random_state = 1;

void seed_random(limb_t seed)
{
    random_state = (unsigned __int128)seed << 1 | 1;
}

limb_t random_limb(void)
{
    random_state *= 0xda942042e4dd58b5UL;
    return (limb_t)(random_state >> 64);
}

any_kernel_t find_kernel(void *library, const char *name, const char *path)
{
    char symbol[64];

    snprintf(symbol, sizeof symbol, "__gmpn_%s%s%s", name, path ? "__" : "", path ? path : "");

    void *address = dlsym(library, symbol);

    return (any_kernel_t)(address ? address : dlvsym(library, symbol, "LIMBTRACE_TAKEOVER"));
}
