/* A wide call tree: ten functions on each of six levels, each calling all ten of the next.
 * Arguments: LEVELS (1 to 6) THREADS ROUNDS. The threads run in turn, and each has 10 + 100 + ... + 10^LEVELS
 * contexts. Prints the number of calls, not counting main. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static long calls, levels, rounds;

#define TEN(each, level, next)                                                                               \
    each(level##0, next) each(level##1, next) each(level##2, next) each(level##3, next) each(level##4, next) \
        each(level##5, next) each(level##6, next) each(level##7, next) each(level##8, next)                  \
            each(level##9, next)

#define CALL(function, unused) function(left - 1);

#define DEFINE(function, call_next)          \
    static NOINLINE void function(long left) \
    {                                        \
        calls++;                             \
        if (left > 0) {                      \
            call_next                        \
        }                                    \
    }

/* clang-format off */
TEN(DEFINE, f, )
TEN(DEFINE, e, TEN(CALL, f, ))
TEN(DEFINE, d, TEN(CALL, e, ))
TEN(DEFINE, c, TEN(CALL, d, ))
TEN(DEFINE, b, TEN(CALL, c, ))
TEN(DEFINE, a, TEN(CALL, b, ))

static void *climb(void *unused)
/* clang-format on */
{
    calls++;
    for (long round = 0, left = levels; round < rounds; round++) {
        TEN(CALL, a, )
    }
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: many_contexts LEVELS THREADS ROUNDS\n", stderr);
        return 2;
    }
    levels = strtol(argv[1], NULL, 10);
    rounds = strtol(argv[3], NULL, 10);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, climb, NULL) != 0)
            return 1;
        pthread_join(thread, NULL);
    }
    printf("%ld\n", calls);
    return 0;
}
