/* The fast paths. Each call is one probe of a hash table and a few sums.
 *
 * They trust the shadow stack as long as the stack pointer is at a distance from the top frame's that has
 * been verified for this edge. A frame that never returned, or a switch of stacks, changes that distance or
 * the edge, and the general path then looks at the real stack. */
#ifndef LIBTRACE_HOOKS_FAST_H
#define LIBTRACE_HOOKS_FAST_H

#include "libtrace/hooks/general.h"
#include "libtrace/stack/timing.h"
#include "libtrace/tree/durations.h"

static ALWAYS_INLINE uint64_t gate_state(const struct thread_record *thread)
{
    return thread->gate ^ this_process.key;
}

/* NULL unless the call is a known one from the top frame, and there is room for its own. */
static ALWAYS_INLINE struct edge_record *expected_edge(const struct thread_record *thread,
                                                       const struct frame *top, struct hook hook)
{
    const struct edge_record *parent = top->edge->context;
    const struct table *table = thread->edge_table;

    for (uint64_t slot = edge_hash(parent, hook.hook_return, hook.call_site);; slot++) {
        struct edge_record *edge = table->slots[slot & table->mask];

        if (LIKELY(edge->hook_return == hook.hook_return) && LIKELY(edge->parent == parent) &&
            LIKELY(edge->call_site == hook.call_site) && LIKELY(edge->function == hook.function) &&
            LIKELY(range_holds(edge->entry_range, top->stack - hook.stack)) &&
            LIKELY(top < thread->top_limit))
            return edge;
        if (edge == &no_edge)
            return NULL;
    }
}

static ALWAYS_INLINE bool is_expected_exit(const struct frame *top, struct hook hook)
{
    return LIKELY(top->edge->function == hook.function) &&
           LIKELY(range_holds(top->edge->exit_range, hook.stack - top->stack));
}

static ALWAYS_INLINE void enter_exact(struct thread_record *thread, struct frame *top,
                                      struct edge_record *edge, uint64_t stack)
{
    uint64_t now = read_tsc() - thread->setup_ticks, elapsed = now - thread->last_ticks;

    if (UNLIKELY(elapsed > thread->gap_ticks)) {
        enter_edge(thread->worker, edge, stack);
        return;
    }
    timing_charge(thread, top->edge, elapsed);
    add_unbroken(&edge->calls, 1);

    struct frame *frame = frame_reserve(thread, top, stack);
    uint8_t *function_open = edge->function_open;
    uint64_t nested = *function_open;

    frame->marks = (uint32_t)nested;
    frame->start_ticks = now;
    frame_commit(thread, frame, edge);
    *function_open = FRAME_NESTED;
    add_unbroken(&edge->call_ticks[nested], -now);
}

static ALWAYS_INLINE void exit_exact(struct thread_record *thread, struct frame *frame)
{
    uint64_t now = read_tsc() - thread->setup_ticks, elapsed = now - thread->last_ticks,
             nested = frame->marks;
    struct edge_record *edge = frame->edge;

    if (UNLIKELY(elapsed > thread->gap_ticks)) {
        exit_top(thread->worker);
        return;
    }

    uint64_t ticks = now - frame->start_ticks;

    timing_charge(thread, edge, elapsed);
    add_unbroken(&edge->call_ticks[nested], now);
    *edge->function_open = (uint8_t)nested;
    frame_release(thread, frame, edge);
    if (!count_usual_duration(edge, ticks))
        count_unusual_call(thread->worker, edge, now, ticks);
}

static ALWAYS_INLINE void enter_untimed(struct thread_record *thread, struct frame *top,
                                        struct edge_record *edge, uint64_t stack, bool mark_function)
{
    add_unbroken(&edge->calls, 1);

    struct frame *frame = frame_reserve(thread, top, stack);
    uint8_t *function_open = edge->function_open;

    frame->marks = mark_function ? *function_open : 0;
    frame_commit(thread, frame, edge);
    if (mark_function)
        *function_open = FRAME_NESTED;
}

/* edge_flags says what kind of hook this is: 0 for the compiler's. */
static ALWAYS_INLINE void hook_enter(struct hook hook, uint16_t edge_flags)
{
    struct thread_record *thread = current_thread;
    uint64_t state = LIKELY(thread) ? gate_state(thread) : GATE_CHECK;
    struct edge_record *edge;

    if (LIKELY(state == GATE_EXACT)) {
        struct frame *top = thread->top;

        if (LIKELY(edge = expected_edge(thread, top, hook)))
            return enter_exact(thread, top, edge, hook.stack);
    } else if (state == GATE_PAUSED) {
        return;
    } else if (LIKELY(state <= GATE_ADAPTIVE)) {
        struct frame *top = thread->top;

        if (LIKELY(edge = expected_edge(thread, top, hook))) {
            if (!edge->estimate)
                return enter_untimed(thread, top, edge, hook.stack, false);
            if (UNLIKELY(edge->untimed_left <= 0))
                return enter_edge(thread->worker, edge, hook.stack);
            edge->untimed_left--;
            return enter_untimed(thread, top, edge, hook.stack, true);
        }
    }
    enter_generally(hook.function, hook.call_site, hook.hook_return, hook.stack, edge_flags);
}

static ALWAYS_INLINE void hook_exit(struct hook hook)
{
    struct thread_record *thread = current_thread;
    uint64_t state = LIKELY(thread) ? gate_state(thread) : GATE_CHECK;

    if (LIKELY(state == GATE_EXACT)) {
        struct frame *top = thread->top;

        if (is_expected_exit(top, hook))
            return LIKELY(top->marks <= FRAME_NESTED) ? exit_exact(thread, top) : exit_top(thread->worker);
    } else if (state == GATE_PAUSED) {
        return;
    } else if (LIKELY(state <= GATE_ADAPTIVE)) {
        struct frame *top = thread->top;

        if (is_expected_exit(top, hook)) {
            struct edge_record *edge = top->edge;

            if (UNLIKELY(top->marks > FRAME_NESTED))
                return exit_top(thread->worker);
            *edge->function_open = (uint8_t)top->marks;
            return frame_release(thread, top, edge);
        }
    }
    exit_generally(hook.function, hook.call_site, hook.hook_return, hook.stack);
}

#endif
