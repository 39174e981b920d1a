/* Walks the real stack from inside a hook. libunwind cannot serve here: it takes the loader's lock and needs
 * dlopen and kilobytes of stack. This walker takes no lock, checks each address before it reads it, and fails
 * where the tables end. Signals must be blocked. */
#ifndef LIBTRACE_UNWIND_UNWIND_H
#define LIBTRACE_UNWIND_UNWIND_H

#include "libtrace/unwind/rule.h"

enum { CACHED_RULES = 256, CACHED_PAGES = 64 };

/* One thread's state. All zeros is ready. */
struct unwinder {
    uint64_t readable_pages[CACHED_PAGES];
    struct cached_rule {
        uint64_t address; /* 0 for a rule that must not be used again */
        bool found;
        struct rule rule;
    } rules[CACHED_RULES];
};

struct cursor {
    struct unwinder *unwinder;
    uint64_t slots[SLOTS];
    uint64_t pc;
    bool interrupted; /* pc is the next instruction to run, not a return address */
    bool crossed_signal;
};

/* The activation of one function: it owns the stack from stack up to frame_address. */
struct real_frame {
    uint64_t stack, frame_address;
    uint64_t return_address;
    uint64_t function_start;
    bool is_signal, is_fragment, is_thunk;
};

enum step {
    STEP_DONE,
    STEP_END,              /* the stack has no more frames */
    STEP_END_OF_COROUTINE, /* the same, on a stack that is certainly not the thread's own */
    STEP_FAILED,           /* the tables do not say how to go on */
};

/* Starts in the calling function, which must not return while the cursor is in use. */
static ALWAYS_INLINE void cursor_start(struct cursor *cursor, struct unwinder *unwinder)
{
    cursor->unwinder = unwinder;
    cursor->slots[RETURN_SLOT] = 0;
    cursor->pc = capture_registers(cursor->slots);
    cursor->interrupted = true;
    cursor->crossed_signal = false;
}

static inline uint64_t cursor_stack(const struct cursor *cursor)
{
    return cursor->slots[STACK_SLOT]; /* NOLINT: capture_registers fills it, in assembly */
}

/* Describes the cursor's frame and moves to its caller. Otherwise the cursor stays where it is. */
enum step cursor_step(struct cursor *cursor, struct real_frame *frame);

/* Reads a word of a stack, if it is mapped. */
bool cursor_read(const struct cursor *cursor, uint64_t address, uint64_t *value);

/* Evaluates the DWARF expression at bytes, starting with *value on its stack. */
bool cursor_evaluate(const struct cursor *cursor, const uint8_t *bytes, uint64_t *value);

/* The address that a function started by makecontext returns to. */
uint64_t end_of_made_context(void);

/* NULL where there are no tables. Valid until the unwinder is used again. */
const struct rule *unwinder_rule(struct unwinder *unwinder, uint64_t address);

#endif
