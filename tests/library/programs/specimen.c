#include "specimen.h"

#include <complex.h>
#include <errno.h>
#include <stdarg.h>

#define WEIGHED (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i)

long leaf(long value)
{
    return value + 1;
}

long calls_leaf_twice(long value)
{
    return leaf(leaf(value)) + 1;
}

long ends_with_leaf(long value)
{
    return leaf(value + 1);
}

long ends_twice(long value)
{
    return ends_with_leaf(value + 1);
}

long ping(long value)
{
    return value ? pong(value - 1) : 0;
}

long pong(long value)
{
    return value ? ping(value - 1) : 1;
}

static long negate(long value)
{
    return -value;
}

__attribute__((no_instrument_function, used)) static step_function *choose(void)
{
    return negate;
}

long chosen_at_load(long value) __attribute__((ifunc("choose")));

long apply(step_function *step, long value)
{
    return step(value) + 1;
}

long ends_with_step(step_function *step, long value)
{
    return step(value);
}

step_function *address_of_leaf(void)
{
    return leaf;
}

long weigh_integers(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return WEIGHED;
}

double weigh_doubles(double a, double b, double c, double d, double e, double f, double g, double h, double i)
{
    return WEIGHED;
}

double weigh_pairs(int count, ...)
{
    va_list arguments;
    double sum = 0;

    va_start(arguments, count);
    for (int i = 1; i <= count; i++) {
        long whole = va_arg(arguments, long);

        sum += i * ((double)whole + va_arg(arguments, double));
    }
    va_end(arguments);
    return sum;
}

struct large reverse(struct large large)
{
    struct large result;

    for (int i = 0; i < 1000; i++)
        result.words[i] = large.words[999 - i];
    return result;
}

__int128 square(long value)
{
    return (__int128)value * value;
}

long double _Complex swap_parts(long double _Complex value)
{
    return cimagl(value) + creall(value) * I;
}

double _Complex rotate(double _Complex value)
{
    return -cimag(value) + creal(value) * I;
}

int exchange_errno(int value)
{
    int old = errno;

    errno = value;
    return old;
}

__attribute__((target("avx"))) __m256d weigh_256(__m256d a, __m256d b, __m256d c, __m256d d, __m256d e,
                                                 __m256d f, __m256d g, __m256d h, __m256d i)
{
    return WEIGHED;
}

__attribute__((target("avx512f"))) __m512d weigh_512(__m512d a, __m512d b, __m512d c, __m512d d, __m512d e,
                                                     __m512d f, __m512d g, __m512d h, __m512d i)
{
    return WEIGHED;
}
