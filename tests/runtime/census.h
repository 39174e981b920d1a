/* What a generated program needs to count its own calls, in C and in C++. It folds recursion as a profile
 * does, and prints "path calls recursive-calls" for each context. */
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define UNTRACED __attribute__((no_instrument_function))
#define NOINLINE __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

#ifdef STORM
enum { ROUNDS = 2000, TICK_US = 80 };
#else
enum { ROUNDS = 150, TICK_US = 200 };
#endif

enum { MOST_FUNCTIONS = 32, MOST_NODES = 200000, DEEPEST = 14, CALLS_PER_ROUND = 60 };

struct node {
    struct node *parent, *children[MOST_FUNCTIONS];
    const char *name;
    int function;
    long calls, recursive_calls;
};

struct place {
    struct node *node;
    jmp_buf *catcher; /* NULL where nothing would catch a throw */
    int depth;
};

typedef void generated_function(struct place caller);

static struct node nodes[MOST_NODES];
static long node_count, ticks;
static __thread unsigned long state;
static __thread int fuel;
static __thread struct place interrupted;

static UNTRACED NOINLINE unsigned pick(unsigned choices)
{
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (state >> 33) % choices;
}

static UNTRACED NOINLINE struct place arrive(struct place caller, int function, const char *name)
{
    struct node *node = caller.node;

    while (node && node->function != function)
        node = node->parent;
    if (node)
        node->recursive_calls++;
    else if (caller.node)
        node = caller.node->children[function];
    if (!node) {
        node = &nodes[__atomic_fetch_add(&node_count, 1, __ATOMIC_RELAXED)];
        node->parent = caller.node;
        node->function = function;
        node->name = name;
        if (caller.node)
            caller.node->children[function] = node;
    }
    node->calls++;
    fuel--;
    caller.node = node;
    caller.depth++;
    return caller;
}

#define ARRIVE(function) struct place here = arrive(caller, function, __func__)
#define MAY(odds) (fuel > 0 && here.depth < DEEPEST && pick(odds) == 0)

#ifdef __cplusplus
#define THROW() throw 1
#define TRY(escape) try
#define CATCH catch (int)
#else
#define THROW() longjmp(*here.catcher, 1)
#define TRY(escape) if (setjmp(escape) == 0)
#define CATCH else
#endif

#define GUARDED(call, recovery)    \
    {                              \
        jmp_buf escape;            \
        struct place inner = here; \
        inner.catcher = &escape;   \
        TRY(escape)                \
        {                          \
            call(inner);           \
        }                          \
        CATCH                      \
        {                          \
            recovery;              \
        }                          \
    }

static UNTRACED NOINLINE void through_untraced(generated_function *function, struct place here)
{
    function(here);
    __asm__ volatile("");
}

/* The function is not inlined here: only a jump that is seen could tell that from a catch in the caller. */
static UNTRACED NOINLINE void through_untraced_guard(generated_function *volatile function, struct place here)
{
    GUARDED(function, (void)0)
}

static UNTRACED NOINLINE struct place uncaught(struct place here)
{
    here.catcher = NULL;
    return here;
}

/* An exception may not leave a signal handler, but a jump may. */
static UNTRACED NOINLINE void interrupt(struct place here)
{
#ifdef __cplusplus
    here = uncaught(here);
#endif
    interrupted = here;
    raise(SIGUSR1);
}

static NOINLINE void count_tick(void)
{
    __atomic_add_fetch(&ticks, 1, __ATOMIC_RELAXED);
}

static NOINLINE void on_tick(int number)
{
    (void)number;
    count_tick();
}

static UNTRACED void print_path(const struct node *node)
{
    if (node->parent)
        print_path(node->parent);
    printf("%s%s", node->parent ? ";" : "", node->name);
}

static UNTRACED int run_threads(void *(*thread_main)(void *), void (*on_signal)(int))
{
    static struct sigaction action;
    struct itimerval timer = {{0, TICK_US}, {0, TICK_US}};
    pthread_t threads[3];
    sigset_t alarm;

    action.sa_handler = on_signal;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGUSR1, &action, NULL);
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &timer, NULL);
    for (size_t i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, thread_main, &threads[i]);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", ticks);
    for (const struct node *node = nodes; node < nodes + node_count; node++) {
        print_path(node);
        printf(" %ld %ld\n", node->calls, node->recursive_calls);
    }
    return 0;
}
