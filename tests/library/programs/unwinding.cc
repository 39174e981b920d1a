// Leaves traced calls in the way that the argument names, then sleeps outside them.
#include "specimen.h"

#include <csetjmp>
#include <cstdio>
#include <pthread.h>
#include <string>
#include <ucontext.h>
#include <unistd.h>

static std::jmp_buf target;
static ucontext_t first, second;
static step_function *leave;
static int destroyed;

struct guard {
    ~guard()
    {
        destroyed++;
    }
};

static long by_exception(long value)
{
    throw long(value);
}

static long by_longjmp(long)
{
    std::longjmp(target, 1);
}

static long by_pthread_exit(long)
{
    pthread_exit(nullptr);
}

static long by_switch(long value)
{
    swapcontext(&second, &first);
    return value;
}

static long inner(long value)
{
    return ends_with_step(leave, value) + 1;
}

static void *descend(void *)
{
    guard counted;

    apply(inner, 7);
    return nullptr;
}

static void catch_here()
{
    try {
        apply(inner, 7);
    } catch (long value) {
        destroyed += value == 7;
    }
}

// Each level throws through a call that was open while the level below threw through the same call site.
static long by_nested_exceptions(long value)
{
    static int depth;

    if (++depth < 3)
        catch_here();
    depth--;
    throw long(value);
}

static void leave_once(const std::string &way)
{
    static char stack[1 << 16];
    pthread_t thread;

    if (way == "exception") {
        leave = by_exception;
        catch_here();
    } else if (way == "nested") {
        leave = by_nested_exceptions;
        catch_here();
    } else if (way == "longjmp") {
        leave = by_longjmp;
        if (setjmp(target) == 0)
            apply(inner, 7);
        destroyed++;
    } else if (way == "pthread_exit") {
        leave = by_pthread_exit;
        pthread_create(&thread, nullptr, descend, nullptr);
        pthread_join(thread, nullptr);
    } else {
        leave = by_switch;
        getcontext(&second);
        second.uc_stack = {stack, 0, sizeof stack};
        second.uc_link = &first;
        makecontext(
            &second, [] { descend(nullptr); }, 0);
        swapcontext(&first, &second);
        swapcontext(&first, &second);
    }
}

int main(int, char **argv)
{
    for (int i = 0; i < 10; i++) {
        calls_leaf_twice(i);
        leave_once(argv[1]);
    }
    usleep(200000);
    std::printf("%d\n", destroyed);
}
