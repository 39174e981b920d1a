/*
 * An exception crosses two frames, running a destructor on the way. Some
 * compilers call the exit hook for unwound frames and some do not.
 *
 * exit: 0
 * path: main;attempt 500
 * path: main;attempt;hold;fail 500
 * path: main;attempt;hold;release 500
 * path: main;attempt;recover 500
 * path: main;finish 1
 * absent: main;attempt;hold;fail;release
 * absent: main;attempt;hold;recover
 * absent: main;attempt;hold;fail;recover
 */
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

static volatile int released, recovered;

extern "C" NOINLINE void release()
{
    released = released + 1;
}

struct Guard {
    UNTRACED ~Guard()
    {
        release();
    }
};

extern "C" NOINLINE void fail(int code)
{
    throw code;
}

extern "C" NOINLINE void hold(int code)
{
    Guard guard;

    fail(code);
}

extern "C" NOINLINE void recover(int code)
{
    volatile char scratch[2048];

    scratch[code] = 1;
    recovered = recovered + scratch[code];
}

extern "C" NOINLINE void attempt(int code)
{
    try {
        hold(code);
    } catch (int thrown) {
        recover(thrown);
    }
}

extern "C" NOINLINE void finish()
{
    printf("released %d recovered %d\n", released, recovered);
}

int main()
{
    for (int i = 0; i < 500; i++)
        attempt(i);
    finish();
    return 0;
}
