#include "libtrace/process/worker.h"

#include "libtrace/clock/clock.h"
#include "libtrace/filter/filter.h"
#include "libtrace/stack/stack.h"
#include "libtrace/system/text.h"

#include <errno.h>
#include <sys/resource.h>

/* Waiting always falls between two hooks. Reading the thread's processor time takes a system call, so it is
 * done only when they are this far apart. */
enum { GAP_NS = 10000 };

enum { CALLS_BEFORE_PROBES = 4096 };

THREAD_LOCAL struct thread_record *current_thread;
THREAD_LOCAL struct worker *current_worker;

static uint64_t choose_depth(const struct settings *settings)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYSTEM(prlimit64, 0, RLIMIT_AS, NULL, &limit);

    uint64_t affordable = limit.rlim_cur / 256 / sizeof(struct frame);

    uint64_t depth = settings->max_depth < affordable ? settings->max_depth : affordable;

    return settings->filter_depth && settings->filter_depth < depth ? settings->filter_depth : depth;
}

static struct worker *new_worker(struct process *process)
{
    uint64_t depth = choose_depth(process->settings);
    size_t bytes = sizeof(struct worker) + (depth + 1) * sizeof(struct frame);
    struct worker *worker = map_memory(bytes);

    if (!worker)
        return NULL;
    worker->process = process;
    worker->mapped_bytes = bytes;
    worker->root = (struct frame *)(worker + 1);
    worker->last_frame = worker->root + depth;
    worker->next = __atomic_load_n(&process->workers, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&process->workers, &worker->next, worker, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return worker;
}

/* Hooks can run after a thread's last destructor, so only the kernel knows that it has finished. */
static bool claim(struct worker *worker)
{
    uint32_t state = __atomic_load_n(&worker->state, __ATOMIC_ACQUIRE);

    if (state == WORKER_TAKEN ||
        (state == WORKER_ENDED && SYSTEM(tgkill, worker_header(worker)->pid, worker->thread_id, 0) != -ESRCH))
        return false;
    return __atomic_compare_exchange_n(&worker->state, &state, WORKER_TAKEN, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

struct worker *worker_take(struct process *process)
{
    struct worker *worker = __atomic_load_n(&process->workers, __ATOMIC_ACQUIRE);

    for (; worker && __atomic_load_n(&process->ended_workers, __ATOMIC_RELAXED); worker = worker->next) {
        if (claim(worker)) {
            __atomic_sub_fetch(&process->ended_workers, 1, __ATOMIC_RELAXED);
            return worker;
        }
    }
    return new_worker(process);
}

void worker_release(struct worker *worker, enum worker_state state)
{
    __atomic_add_fetch(&worker->process->ended_workers, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&worker->state, state, __ATOMIC_RELEASE);
}

bool worker_start(struct worker *worker, struct thread_record *record)
{
    struct tree *tree = &worker->tree;
    const struct process_record *header = worker->process->file->header;

    arena_rewind(&tree->scratch);
    tree->file = worker->process->file;
    tree->max_contexts = worker->process->settings->max_contexts;
    if (!tree_start(tree, record) || !(worker->parked = table_new(&tree->scratch)) || !filter_start(worker))
        return false;

    worker->thread_id = record->id = (uint32_t)SYSTEM(gettid, 0);
    worker->generation = record->generation;
    worker->base_count = 0;
    worker->own_stack = 0;
    worker->heap_sites = NULL;
    worker->jumped = worker->asleep = worker->calibrating = false;
    zero_bytes(worker->unwinder.readable_pages, sizeof worker->unwinder.readable_pages);
    record->worker = worker;
    record->gate = worker->process->key + GATE_CHECK;
    record->calls_until_probe = CALLS_BEFORE_PROBES;
    record->gap_ticks = clock_ns_to_ticks(header, GAP_NS);
    stack_start(worker);

    worker->checked_cpu_ns = clock_system_ns(CLOCK_THREAD_CPUTIME_ID);
    worker->random = worker->checked_ticks = record->start_ticks = clock_ticks(header);
    record->setup_ticks = record->paused_ticks = header->paused_ticks;
    record->last_ticks = record->start_ticks - record->setup_ticks;
    return true;
}
