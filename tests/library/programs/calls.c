#include "specimen.h"

#include <stdio.h>

static __attribute__((noinline)) long callback(long value)
{
    return calls_leaf_twice(value) + 1;
}

int main(void)
{
    long value = 0;

    for (int i = 0; i < 100; i++) {
        value = calls_leaf_twice(value);
        value = ends_twice(value);
        value = apply(callback, value);
        value = ends_with_step(callback, value);
    }
    printf("%ld\n", value);
    return 0;
}
