#include "libtrace/sample/trace.h"

#include "libtrace/process/modules.h"
#include "libtrace/unwind/tables.h"
#include "libtrace/unwind/unwind.h"

#include <gnu/libc-version.h>

/* next is the instruction that the frame will run when it goes on. */
static void learn(struct known_address *known, struct memory *memory, uint64_t next)
{
    struct description description;
    bool lasting;

    known->function = known->address;
    known->step = BY_NOTHING;
    if (find_description(known->address, &description, &lasting)) {
        known->function = description.start;
        if (libunwind_find_rule(memory, known->address, &known->rule))
            known->step = description.is_signal ? BY_SIGNAL_TABLE : BY_TABLE;
        else
            known->file = NULL;
    } else if (!known->module) {
        known->file = NULL;
    } else if (layout_at(memory, next, &known->layout)) {
        known->step = BY_CODE;
    }
}

static struct known_address *look_up(struct tracer *tracer, struct process_file *file, uint64_t address,
                                     uint64_t next)
{
    struct known_address *known = &tracer->known[hash_word(address) % KNOWN_ADDRESSES];

    if (known->address != address || known->file != file || !module_is_loaded(file, known->module)) {
        known->address = address;
        known->file = file;
        known->module = module_at(file, address);
        learn(known, &tracer->memory, next);
    }
    return known;
}

/* Of a blocked thread the kernel tells only RSP and RIP, so a frame pointer that no callee has saved must
 * come from the code. */
static bool step_without_frame_pointer(struct known_address *known, struct memory *memory,
                                       struct registers *registers)
{
    int32_t distance;

    if (register_is_known(registers, RBP) ||
        !frame_pointer_distance(memory, known->function, registers->values[RIP], &distance))
        return false;
    registers->values[RBP] = registers->values[RSP] + (uint64_t)distance;
    registers->known |= 1 << RBP;
    return libunwind_apply_rule(&known->rule, memory, registers, CALLEE_SAVED) &&
           follows_call(memory, registers->values[RIP]);
}

/* Only a signal frame leads to another stack. */
static bool step(struct known_address *known, struct memory *memory, struct registers *registers)
{
    uint64_t stack = registers->values[RSP];

    switch (known->step) {
    case BY_SIGNAL_TABLE:
        return libunwind_apply_rule(&known->rule, memory, registers, ALL_REGISTERS);
    case BY_TABLE:
        return (libunwind_apply_rule(&known->rule, memory, registers, CALLEE_SAVED) ||
                step_without_frame_pointer(known, memory, registers)) &&
               registers->values[RSP] >= stack;
    case BY_CODE:
        return layout_apply(&known->layout, memory, registers) && registers->values[RSP] > stack;
    default:
        return false;
    }
}

/* The outermost frame is the program's entry point, or the C library's. */
static void drop_start_up(struct trace *trace, struct process_file *file)
{
    uint16_t libc = module_at(file, (uint64_t)gnu_get_libc_version);
    unsigned count = trace->count - 1;

    if (count == 0 || trace->frames[count - 1].module != libc)
        return;
    while (count > 0 && trace->frames[count - 1].module == libc)
        count--;
    if (count > 0)
        trace->count = count;
}

void trace_stack(struct tracer *tracer, struct process_file *file, struct registers *registers,
                 long foreign_thread)
{
    struct trace *trace = &tracer->trace;
    bool interrupted = true;

    memory_start(&tracer->memory, foreign_thread);
    trace->count = 0;
    trace->cut_off = true;
    for (unsigned steps = 0; trace->cut_off && steps < MOST_FRAMES; steps++) {
        uint64_t next = registers->values[RIP], address = next - !interrupted;
        struct known_address *known = look_up(tracer, file, address, next);

        if (steps == 0 || known->step != BY_SIGNAL_TABLE)
            trace->frames[trace->count++] =
                (struct traced_frame){address, known->function, known->module, interrupted && steps > 0};
        if (!step(known, &tracer->memory, registers))
            return;
        interrupted = known->step == BY_SIGNAL_TABLE;
        trace->cut_off = registers->values[RIP] != 0 && registers->values[RIP] != end_of_made_context();
    }
    if (!trace->cut_off)
        drop_start_up(trace, file);
}
