/* The program that the stored samples recorded. It leaves one of every kind of record, and is killed. */
#include <gmp.h>
#include <limbtrace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static volatile unsigned long sink;
static void *volatile leaked;

static inline __attribute__((always_inline)) void bump(void)
{
    for (int i = 0; i < 2000; i++)
        sink++;
}

static NOINLINE void recurse(int depth)
{
    bump();
    if (depth > 0)
        recurse(depth - 1);
    sink++;
}

static NOINLINE void tick(void)
{
    sink++;
}

static NOINLINE void multiply(void)
{
    LIMBTRACE_ZONE("product");
    mp_limb_t product[8], factor[4] = {1, 2, 3, 4};

    mpn_mul(product, factor, 4, factor, 3);
    leaked = malloc(100);
}

static NOINLINE void *wait_a_little(void *unused)
{
    usleep(5000);
    return unused;
}

static NOINLINE void die(void)
{
    raise(SIGKILL);
}

int main(void)
{
    pthread_t thread;

    for (int i = 0; i < 4; i++) {
        pthread_create(&thread, NULL, wait_a_little, NULL);
        pthread_join(thread, NULL);
    }
    for (int i = 0; i < 1000; i++)
        recurse(3);
    for (int i = 0; i < 100000; i++)
        tick();
    multiply();
    die();
}
