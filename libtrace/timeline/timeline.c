#include "libtrace/timeline/timeline.h"

#include "libtrace/clock/clock.h"
#include "libtrace/format/timeline.h"
#include "libtrace/hooks/slow.h"
#include "libtrace/system/text.h"

enum { NS_PER_SECOND = 1000000000 };

static uint64_t ticks_in(const struct process_record *header, uint64_t ns)
{
    return ns / NS_PER_SECOND * clock_ns_to_ticks(header, NS_PER_SECOND) +
           clock_ns_to_ticks(header, (uint32_t)(ns % NS_PER_SECOND));
}

void timeline_configure(struct process_record *header, const struct settings *settings)
{
    header->timeline_slots = settings->timeline_calls;
    header->timeline_min_ns = settings->timeline_min_ns;
    header->timeline_min_ticks =
        settings->timeline_calls ? ticks_in(header, settings->timeline_min_ns) : UINT64_MAX;
}

/* Rings stop at half of the file's limit: the tree is worth more than they are. */
static void *allocate(struct tree *tree, size_t bytes)
{
    const struct process_file *file = tree->file;
    bool affordable = file->header->used_bytes + bytes <= file->capacity_bytes / 2;
    void *memory = affordable ? arena_allocate(&tree->stored, bytes) : NULL;

    /* The page faults happen now, while the thread's clock stands still. */
    if (memory)
        zero_bytes(memory, bytes);
    return memory;
}

static void add_segment(struct tree *tree, uint64_t call_number)
{
    struct timeline_record *ring = tree->record->timeline;

    if (!ring) {
        if (!(ring = arena_allocate(&tree->stored, sizeof *ring)))
            return;
        ring->slot_count = tree->file->header->timeline_slots;
        tree->record->timeline = ring;
    }

    /* A signal handler's calls may have got here first, and may have skipped a segment. */
    for (unsigned segment = 0; segment <= segment_of_slot(call_number); segment++) {
        if (segment_start(segment) >= ring->slot_count || ring->segments[segment])
            continue;
        ring->segments[segment] =
            allocate(tree, segment_slots(segment, ring->slot_count) * sizeof(struct timeline_slot));
        if (!ring->segments[segment]) {
            ring->slot_count = segment_start(segment);
            ring->lap_start = 0;
        }
    }
}

static ALWAYS_INLINE struct timeline_slot *find_slot(struct timeline_record *ring, uint64_t call_number)
{
    uint64_t slot_count = ring ? __atomic_load_n(&ring->slot_count, __ATOMIC_RELAXED) : 0;

    if (UNLIKELY(slot_count == 0))
        return NULL;

    uint64_t slot = call_number - __atomic_load_n(&ring->lap_start, __ATOMIC_RELAXED);

    if (UNLIKELY(slot >= slot_count)) {
        slot = call_number % slot_count;
        ring->lap_start = call_number - slot;
    }

    unsigned segment = segment_of_slot(slot);

    return ring->segments[segment] ? ring->segments[segment] + (slot - segment_start(segment)) : NULL;
}

static NOINLINE struct timeline_slot *make_slot(struct tree *tree, uint64_t call_number)
{
    const struct timeline_record *ring = tree->record->timeline;
    struct slow_section section;

    if (ring ? ring->slot_count == 0 : tree->full)
        return NULL;
    /* Opening the gate may have overwritten somebody's request for a check. */
    if (slow_begin(&section, CALLER_STACK()))
        gate_set(tree->record, GATE_CHECK);
    add_segment(tree, call_number);
    slow_end(&section);
    return find_slot(tree->record->timeline, call_number);
}

void timeline_keep(struct tree *tree, const struct call_record *call)
{
    struct thread_record *thread = tree->record;
    uint64_t setup_ticks = thread->setup_ticks;
    uint64_t call_number = take_unbroken(&thread->timeline_calls);
    struct timeline_slot *slot = find_slot(thread->timeline, call_number);

    if (UNLIKELY(!slot) && !(slot = make_slot(tree, call_number)))
        return;
    slot->call.edge = NULL;
    IN_ORDER();
    slot->call.start_ticks = call->start_ticks;
    slot->call.ticks = call->ticks;
    slot->call.sizes[0] = call->sizes[0];
    slot->call.sizes[1] = call->sizes[1];
    slot->setup_ticks = setup_ticks;
    IN_ORDER();
    slot->call.edge = call->edge;
}
