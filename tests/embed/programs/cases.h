/* The first argument names the function that main calls. */
#ifndef TESTS_EMBED_PROGRAMS_CASES_H
#define TESTS_EMBED_PROGRAMS_CASES_H

#include <limbtrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOINLINE static __attribute__((noinline, unused))
#define INLINED static inline __attribute__((always_inline))
#define UNTRACED static __attribute__((noinline, no_instrument_function, unused))

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

#define CASE(function)                             \
    if (argc > 1 && !strcmp(argv[1], #function)) { \
        function();                                \
        return 0;                                  \
    }

static volatile unsigned long sink;

NOINLINE void leaf(void)
{
    sink = sink + 1;
}

UNTRACED void sleep_ms(long milliseconds)
{
    struct timespec left = {0, milliseconds * 1000000};

    while (nanosleep(&left, &left) != 0)
        continue;
}

#endif
