/* Each leaf is called from one place, so its count says whether the workers' calls were put there. */
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 4, ITEMS = 30 };

#define APART __attribute__((noinline))

static APART void nap(void)
{
    usleep(5000);
}

static APART void item(void)
{
    __asm__ volatile("");
}

static APART void team(void)
{
#pragma omp parallel num_threads(THREADS)
    nap();
}

static APART void first(void)
{
    team();
}

static APART void second(void)
{
    team();
}

static APART void loop(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(THREADS)
    for (int i = 0; i < ITEMS; i++)
        item();
}

static APART void tasks(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int i = 0; i < THREADS; i++) {
#pragma omp task
        nap();
    }
}

static APART void nested(void)
{
#pragma omp parallel num_threads(2)
    team();
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        first();
        second();
        loop();
        tasks();
    }
    nested();
    return 0;
}
