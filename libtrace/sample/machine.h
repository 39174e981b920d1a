/* The registers and memory of a thread whose stack is being walked. Async-signal-safe. */
#ifndef LIBTRACE_SAMPLE_MACHINE_H
#define LIBTRACE_SAMPLE_MACHINE_H

#include "libtrace/arch/arch.h"

#include <stddef.h>

/* Numbered as in DWARF. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP, REGISTERS };

enum {
    CALLEE_SAVED = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    ALL_REGISTERS = (1 << REGISTERS) - 1,
};

struct registers {
    uint64_t values[REGISTERS];
    uint32_t known; /* a bit for each */
};

static inline bool register_is_known(const struct registers *registers, unsigned number)
{
    return number < REGISTERS && (registers->known >> number & 1);
}

void registers_from_context(struct registers *registers, const ucontext_t *context);

enum { PROBED_PAGES = 16, COPIED_WORDS = 64 };

struct memory {
    long foreign_thread; /* not 0 if the memory is read through the kernel, because it may vanish meanwhile */
    uint64_t stack_start, stack_end; /* the part of the thread's own stack that is known to be mapped */
    uint64_t probed_pages[PROBED_PAGES];
    uint64_t copy_address, copy[COPIED_WORDS];
};

/* The calling thread's stack stays mapped, so its pages need only one probe. */
void memory_adopt_stack(struct memory *memory);

/* Forgets what is known of the other mappings. foreign_thread is 0, or any thread of this process. */
void memory_start(struct memory *memory, long foreign_thread);

/* False where nothing readable is mapped. */
bool memory_read(struct memory *memory, uint64_t address, uint64_t *word);

/* Returns how many of the bytes could be read. */
size_t memory_read_bytes(struct memory *memory, uint64_t address, uint8_t *bytes, size_t count);

#endif
