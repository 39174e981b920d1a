#include "machine.h"

#include <assert.h>
#include <setjmp.h>
#include <string.h>

static volatile unsigned sink;
static jmp_buf escape;
static char from[256], to[256];

static __attribute__((noinline)) unsigned common_case(unsigned value)
{
    return sink += value;
}

static __attribute__((noinline)) unsigned rare_case(unsigned value)
{
    return sink ^= value;
}

static unsigned twice(unsigned value)
{
    return value * 2;
}

static unsigned square(unsigned value)
{
    return value * value;
}

static volatile step_function steps_by_parity[] = {twice, square};

unsigned interpret(unsigned steps, unsigned modulus)
{
    unsigned state = 1;

    assert(modulus > 0);
    for (unsigned i = 0; i < steps; i++) {
        switch (i % 16) {
        case 0:
            state += classify(i);
            break;
        case 1:
            state ^= fold(state, 10);
            break;
        case 2:
        case 3:
            state += steps_by_parity[i % 64 == 2](state);
            break;
        default:
            state = state * 33 + i;
        }
        if (i % RARE_PERIOD == 0)
            state += rare_case(state);
        state %= modulus;
    }
    return state;
}

unsigned classify(unsigned value)
{
    unsigned result = common_case(value % 1000);

    if (value < 100000000)
        result += common_case(value) * 3;
    else
        result -= rare_case(value) / 7;
    if (value % 1000 < SMALL_LIMIT)
        result += common_case(result);
    return result;
}

unsigned mix(unsigned value)
{
    common_case(value);
    for (unsigned i = 0; i < mixing_rounds; i++)
        value = common_case(value) * 5;
    return value;
}

unsigned copy_some(size_t bytes)
{
    memcpy(to, from, bytes);
    return (unsigned char)to[bytes / 2];
}

static __attribute__((noinline)) void check(unsigned value)
{
    if (value % 50 == 0)
        longjmp(escape, 1);
}

unsigned guarded(unsigned value)
{
    if (setjmp(escape))
        return 1;
    check(value);
    return common_case(2);
}

unsigned apply_step(step_function step, unsigned value)
{
    return step(value) + 1;
}

quantity ratio(quantity whole, quantity part)
{
    return whole / part;
}

unsigned never_called(unsigned value)
{
    for (unsigned i = 0; i < value; i++)
        sink += value % (i + 1);
    return sink;
}
