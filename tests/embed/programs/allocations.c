/* Allocations with known sums. */
#include "cases.h"

#include <errno.h>
#include <gmp.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps the compiler from removing an allocation. */
static void *volatile kept;

NOINLINE void leak(void)
{
    kept = strdup("123456789");
}

NOINLINE void *hold(size_t bytes)
{
    return kept = malloc(bytes);
}

NOINLINE void spike(void)
{
    free(kept = calloc(100, 1000));
}

NOINLINE void family(void)
{
    void *held = hold(5000), *memory = NULL;
    volatile size_t too_much = SIZE_MAX / 2;

    spike();
    free(held);
    free(hold(70000));
    kept = realloc(kept = malloc(10), 20);
    CHECK(!realloc(kept, too_much) && !malloc(too_much) && errno == ENOMEM);
    kept = reallocarray(kept, 3, 10);
    CHECK(posix_memalign(&memory, 64, 100) == 0 && (uintptr_t)memory % 64 == 0);
    free(memory);
    free(kept = aligned_alloc(256, 512));
    free(kept = memalign(32, 40));
    free(kept = valloc(50));
    leak();
    puts("done");
}

enum { THREADS = 4, SLOTS = 5000, STEPS = 20000 };

static void *slots[SLOTS];

/* Threads free each other's blocks. */
NOINLINE void *churn(void *seed)
{
    unsigned state = (unsigned)(uintptr_t)seed;

    for (int step = 0; step < STEPS; step++)
        free(__atomic_exchange_n(&slots[rand_r(&state) % SLOTS], malloc(16), __ATOMIC_ACQ_REL));
    leak();
    return NULL;
}

NOINLINE void threads(void)
{
    pthread_t ids[THREADS];

    for (int round = 0; round < 3; round++) {
        for (uintptr_t i = 0; i < THREADS; i++)
            CHECK(pthread_create(&ids[i], NULL, churn, (void *)i) == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(ids[i], NULL);
    }
    for (int slot = 0; slot < SLOTS; slot++)
        free(slots[slot]);
}

static jmp_buf target;

NOINLINE void give_up(void)
{
    longjmp(target, 1);
}

NOINLINE void interruptions(void)
{
    void *forgotten = hold(1);

    limbtrace_reset();
    free(forgotten);

    void *freed_in_pause = hold(2);

    limbtrace_stop();
    free(freed_in_pause);
    hold(4);
    limbtrace_start();
    if (!setjmp(target))
        give_up();
    kept = malloc(8);
    if (fork() == 0) {
        free(kept);
        hold(16);
        _exit(0);
    }
    wait(NULL);
}

static void *(*earlier_allocate)(size_t);

UNTRACED void *pool_allocate(size_t bytes)
{
    static _Alignas(16) char pool[4096];
    static size_t used;

    return pool + (used += bytes) - bytes;
}

UNTRACED void pool_free(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

UNTRACED void *chained_allocate(size_t bytes)
{
    return earlier_allocate(bytes);
}

NOINLINE void use_number(mp_bitcnt_t bits, int clear)
{
    mpz_t number;

    mpz_init2(number, bits);
    if (clear)
        mpz_clear(number);
}

NOINLINE void gmp_functions(void)
{
    mpz_t zero;

    mpz_init(zero);
    free(mpz_get_str(NULL, 10, zero));
    mp_get_memory_functions(&earlier_allocate, NULL, NULL);
    for (int round = 0; round < 10; round++) {
        mp_set_memory_functions(chained_allocate, NULL, NULL);
        use_number(640, 1);
        mp_set_memory_functions(pool_allocate, NULL, pool_free);
        use_number(1280, round > 0);
    }
}

int main(int argc, char **argv)
{
    CASE(family)
    CASE(threads)
    CASE(interruptions)
    CASE(gmp_functions)
    return 0;
}
