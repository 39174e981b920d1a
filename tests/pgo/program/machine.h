/* A toy machine with something for each kind of counter: branches, a switch, divisions, copies, indirect
 * calls and a longjmp. */
#ifndef MACHINE_H
#define MACHINE_H

#include <stddef.h>

#define RARE_PERIOD 1000
enum { SMALL_LIMIT = 900 };
static const unsigned mixing_rounds = 6;

typedef unsigned quantity;
typedef unsigned (*step_function)(unsigned);

/* Each of the two files has a copy, and they are called with opposite odds. */
static __attribute__((noinline, unused)) unsigned fold(unsigned value, unsigned limit)
{
    while (value > limit)
        value = value / 2 + (value & 1);
    return value;
}

unsigned interpret(unsigned steps, unsigned modulus);
unsigned classify(unsigned value);
unsigned mix(unsigned value);
unsigned copy_some(size_t bytes);
unsigned guarded(unsigned value);
unsigned apply_step(step_function step, unsigned value);
unsigned negate(unsigned value);
unsigned never_called(unsigned value);
quantity ratio(quantity whole, quantity part);

#endif
