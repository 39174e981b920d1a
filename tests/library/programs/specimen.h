/* A library with a function of each awkward kind. */
#ifndef SPECIMEN_H
#define SPECIMEN_H

#include <immintrin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef long step_function(long value);

step_function leaf, calls_leaf_twice, ends_with_leaf, ends_twice, ping, pong, chosen_at_load;
long apply(step_function *step, long value);
long ends_with_step(step_function *step, long value);
step_function *address_of_leaf(void);

struct large {
    long words[1000];
};

long weigh_integers(long a, long b, long c, long d, long e, long f, long g, long h, long i);
double weigh_doubles(double a, double b, double c, double d, double e, double f, double g, double h,
                     double i);
double weigh_pairs(int count, ...);
struct large reverse(struct large large);
__int128 square(long value);
long double _Complex swap_parts(long double _Complex value);
double _Complex rotate(double _Complex value);
int exchange_errno(int value);

__attribute__((target("avx"))) __m256d weigh_256(__m256d a, __m256d b, __m256d c, __m256d d, __m256d e,
                                                 __m256d f, __m256d g, __m256d h, __m256d i);
__attribute__((target("avx512f"))) __m512d weigh_512(__m512d a, __m512d b, __m512d c, __m512d d, __m512d e,
                                                     __m512d f, __m512d g, __m512d h, __m512d i);

#ifdef __cplusplus
}
#endif

#endif
