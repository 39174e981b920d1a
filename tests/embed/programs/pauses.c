/* Starts, stops and resets in the middle of call stacks. */
#include "cases.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

LIMBTRACE_START_PAUSED;

NOINLINE void inner(void)
{
    leaf();
    limbtrace_start();
    leaf();
}

NOINLINE void outer(void)
{
    inner();
    leaf();
}

NOINLINE void start_deep(void)
{
    outer();
    outer();
}

INLINED void inlined_inner(void)
{
    limbtrace_start();
    leaf();
}

INLINED void inlined_outer(void)
{
    inlined_inner();
    leaf();
}

NOINLINE void start_inlined(void)
{
    inlined_outer();
    leaf();
}

NOINLINE void shared(int (*change)(void))
{
    leaf();
    change();
    leaf();
}

NOINLINE void middle(int (*change)(void))
{
    shared(change);
}

NOINLINE void left(void)
{
    middle(limbtrace_stop);
}

NOINLINE void right(void)
{
    middle(limbtrace_start);
}

NOINLINE void change_path(void)
{
    limbtrace_start();
    left();
    right();
}

NOINLINE int compare(const void *one, const void *other)
{
    limbtrace_start();
    leaf();
    return one != other;
}

NOINLINE void start_in_callback(void)
{
    int numbers[2] = {0};

    qsort(numbers, 2, sizeof *numbers, compare);
}

NOINLINE void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        limbtrace_start();
    leaf();
}

NOINLINE void start_in_recursion(void)
{
    recurse(9999);
}

UNTRACED void untraced_with_zone(void)
{
    LIMBTRACE_ZONE("third");
    inner();
}

NOINLINE void start_in_zones(void)
{
    {
        LIMBTRACE_ZONE("closed");
    }
    {
        LIMBTRACE_ZONE("first");
        LIMBTRACE_ZONE("second");
        untraced_with_zone();
    }
    leaf();
}

static sem_t ready, go;

UNTRACED void *wait_in_zone(void *unused)
{
    LIMBTRACE_ZONE("waiting");
    sem_post(&ready);
    sem_wait(&go);
    return unused;
}

NOINLINE void wait_for_work(void)
{
    sem_post(&ready);
    sem_wait(&go);
}

NOINLINE void *work(void *unused)
{
    wait_for_work();
    leaf();
    return unused;
}

NOINLINE void start_other_thread(void)
{
    pthread_t thread, other;

    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 &&
          pthread_create(&other, NULL, wait_in_zone, NULL) == 0);
    sem_wait(&ready);
    sem_wait(&ready);
    limbtrace_start();
    sleep_ms(30);
    sem_post(&go);
    sem_post(&go);
    pthread_join(thread, NULL);
    pthread_join(other, NULL);
}

static ucontext_t scheduler, coroutine;

NOINLINE void yield(void)
{
    swapcontext(&coroutine, &scheduler);
}

NOINLINE void generate(void)
{
    for (;;) {
        yield();
        leaf();
    }
}

NOINLINE void start_with_coroutine(void)
{
    static char stack[1 << 16];

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, generate, 0);
    swapcontext(&scheduler, &coroutine);
    limbtrace_start();
    for (int round = 0; round < 3; round++)
        swapcontext(&scheduler, &coroutine);
    leaf();
}

NOINLINE void fork_and_start(void)
{
    if (fork() == 0) {
        inner();
        _exit(0);
    }
    wait(NULL);
}

NOINLINE void stop_early(void)
{
    limbtrace_stop();
}

NOINLINE void start_in_child(void)
{
    limbtrace_start();
    stop_early();
    fork_and_start();
}

NOINLINE void long_pause(void)
{
    limbtrace_start();
    sleep_ms(20);
    limbtrace_stop();
    leaf();
    sleep_ms(900);
    limbtrace_start();
    sleep_ms(20);
}

NOINLINE void warm_up(void)
{
    leaf();
    sleep_ms(900);
}

NOINLINE void *brief_work(void *unused)
{
    leaf();
    return unused;
}

NOINLINE void run_threads(int count)
{
    for (pthread_t thread; count > 0; count--) {
        CHECK(pthread_create(&thread, NULL, brief_work, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

NOINLINE void reset_midway(void)
{
    pthread_t thread;

    limbtrace_start();
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    sem_wait(&ready);
    run_threads(7);
    warm_up();
    CHECK(limbtrace_reset() == 0);
    sleep_ms(20);
    run_threads(5);
    leaf();
}

NOINLINE void *spin(void *unused)
{
    for (;;) {
        outer();
        sem_post(&ready);
    }
    return unused;
}

NOINLINE void save_while_running(void)
{
    pthread_t thread;

    errno = EDOM;
    CHECK(limbtrace_save("early") == ENODATA && limbtrace_save("") == EINVAL);
    CHECK(limbtrace_start() == 0 && limbtrace_save("/dev/null/profile") == ENOTDIR && errno == EDOM);
    CHECK(pthread_create(&thread, NULL, spin, NULL) == 0);
    sem_wait(&ready);
    CHECK(limbtrace_save("snapshot") == 0);
    leaf();
}

static volatile sig_atomic_t signals;

NOINLINE void toggle(int number)
{
    static int (*const changes[])(void) = {limbtrace_start, limbtrace_reset, limbtrace_stop, limbtrace_start,
                                           limbtrace_stop};

    (void)number;
    changes[signals++ % 5]();
}

NOINLINE void busy(void)
{
    leaf();
    leaf();
}

NOINLINE void toggle_from_signals(void)
{
    signal(SIGALRM, toggle);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 150}, {0, 150}}, NULL);
    while (signals < 1500)
        busy();
    signal(SIGALRM, SIG_IGN);
    limbtrace_start();
    outer();
}

int main(int argc, char **argv)
{
    sem_init(&ready, 0, 0);
    sem_init(&go, 0, 0);
    CASE(start_deep)
    CASE(start_inlined)
    CASE(change_path)
    CASE(start_in_callback)
    CASE(start_in_recursion)
    CASE(start_in_zones)
    CASE(start_other_thread)
    CASE(start_with_coroutine)
    CASE(start_in_child)
    CASE(long_pause)
    CASE(reset_midway)
    CASE(save_while_running)
    CASE(toggle_from_signals)
    return 0;
}
