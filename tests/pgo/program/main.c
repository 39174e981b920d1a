#include "machine.h"

#include <stdio.h>
#include <stdlib.h>

unsigned negate(unsigned value)
{
    return -value;
}

int main(int argc, char **argv)
{
    unsigned rounds = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 2000;
    unsigned sum = interpret(rounds * 50, 65521);

    for (unsigned i = 0; i < rounds; i++) {
        sum += mix(i) + copy_some(i % 16 ? 24 : 100) + guarded(i);
        sum += apply_step(negate, i) + fold(i, 1U << 30) + (unsigned)ratio(i, 7);
    }
    printf("%u\n", sum);
    return 0;
}
