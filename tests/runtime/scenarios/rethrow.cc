/*
 * An exception is caught, thrown again and replaced on its way out, with calls
 * from each handler and from a destructor that runs during the unwinding.
 *
 * exit: 0
 * path: main;outer 200
 * path: main;outer;middle;inner;fail 200
 * path: main;outer;middle;inner;tidy 200
 * path: main;outer;middle;note 200
 * path: main;outer;note 200
 * path: main;note 100
 * calls: note 500
 * absent: main;outer;outer
 */
#include <cstdio>

#define NOINLINE __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

static volatile int notes;

extern "C" NOINLINE void note()
{
    notes = notes + 1;
}

extern "C" NOINLINE void tidy()
{
    notes = notes + 2;
}

struct Guard {
    UNTRACED ~Guard()
    {
        tidy();
    }
};

extern "C" NOINLINE void fail(int code)
{
    throw code;
}

extern "C" NOINLINE void inner(int code)
{
    Guard guard;

    fail(code);
}

extern "C" NOINLINE void middle(int code)
{
    try {
        inner(code);
    } catch (...) {
        note();
        throw;
    }
}

extern "C" NOINLINE void outer(int code)
{
    try {
        middle(code);
    } catch (int caught) {
        note();
        if (caught % 2)
            throw 0.5;
    }
}

int main()
{
    for (int i = 0; i < 200; i++) {
        try {
            outer(i);
        } catch (double) {
            note();
        }
    }
    std::printf("notes %d\n", notes);
    return 0;
}
