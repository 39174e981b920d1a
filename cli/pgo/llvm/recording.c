/* A sample tells where time went, and a compiler wants to know how often code ran. All the instructions of a
 * basic block run equally often, so the block's time is shared out among them, and a block with no sample
 * gets an explicit zero. */
#include "cli/pgo/llvm/recording.h"

#include "cli/annotate/disassembler.h"
#include "cli/model/build.h"
#include "cli/pgo/llvm/places.h"
#include "cli/pgo/profile/counts.h"
#include "cli/util/error.h"

/* Only ratios matter to Clang, but this brings the estimates near the exact counts of hooks. */
#define INSTRUCTIONS_PER_NS 2.0

/* Something that was measured at an address. */
struct mark {
    uint64_t address;
    enum sample_kind kind;
    uint64_t amount; /* nanoseconds for a line; otherwise calls */
    const char *callee;
};

/* One function's machine code. */
struct body {
    struct places *places;
    const struct disassembled *code;
    unsigned length;
    uint64_t *cpu_ns; /* by instruction */
    uint64_t entries; /* 0 unless they were counted */
};

static int compare_marks(const void *left, const void *right)
{
    return ORDER(((const struct mark *)left)->address, ((const struct mark *)right)->address);
}

static void add_mark(GArray *marks, struct mark mark)
{
    if (mark.address && mark.amount > 0)
        g_array_append_val(marks, mark);
}

static GArray *find_marks(const struct profile *profile, const struct module *module)
{
    GArray *marks = g_array_new(false, false, sizeof(struct mark));

    FOR_EACH (struct sample, sample, profile->samples)
        if (sample->module == module)
            add_mark(marks, (struct mark){sample->address, SAMPLE_LINE, sample->cpu_ns, NULL});
    FOR_EACH (struct context, context, profile->contexts) {
        const struct function *callee = context->function;

        FOR_EACH (struct call_site, site, context->sites) {
            if (callee->module == module && !site->inlined)
                add_mark(marks, (struct mark){callee->address, SAMPLE_ENTRIES, site->calls, NULL});
            if (site->module == module && !site->inlined && !site->via && !site->by_signal && callee->symbol)
                add_mark(marks, (struct mark){site->address, SAMPLE_CALLS, site->calls, callee->symbol});
        }
    }
    g_array_sort(marks, compare_marks);
    return marks;
}

/* The instruction that holds an address, or body->length if none does. */
static unsigned instruction_at(const struct body *body, uint64_t address)
{
    unsigned low = 0, high = body->length;

    while (low < high) {
        const unsigned middle = low + (high - low) / 2;

        if (body->code[middle].address + body->code[middle].bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < body->length && body->code[low].address <= address ? low : body->length;
}

/* Adds a count at an instruction's place; NULL if it has none. */
static struct sample_count *count_at(struct samples *samples, const struct body *body, unsigned instruction,
                                     enum sample_kind kind, double count)
{
    struct sample_frame frames[SAMPLE_MAX_DEPTH];
    const unsigned depth = places_of(body->places, body->code[instruction].frame, frames);

    if (depth == 0)
        return NULL;
    if (kind == SAMPLE_ENTRIES)
        frames[0].offset = frames[0].discriminator = 0;
    return samples_add(samples, kind, (int64_t)MIN(count, (double)GRAPH_MAX_COUNT), frames,
                       kind == SAMPLE_ENTRIES ? 1 : depth);
}

static void take_mark(struct samples *samples, struct body *body, const struct mark *mark)
{
    const unsigned instruction = instruction_at(body, mark->address);

    if (mark->kind == SAMPLE_LINE) {
        body->cpu_ns[instruction] += mark->amount;
    } else if (mark->kind == SAMPLE_ENTRIES) {
        body->entries += mark->amount;
    } else {
        struct sample_count *calls = count_at(samples, body, instruction, SAMPLE_CALLS, (double)mark->amount);

        if (calls)
            calls->callee = places_function_name(mark->callee);
    }
}

static bool *find_block_starts(const struct body *body)
{
    bool *starts = g_new0(bool, body->length + 1);

    for (unsigned i = 0; i < body->length; i++) {
        if (body->code[i].leaves)
            starts[i + 1] = starts[instruction_at(body, body->code[i].jump_target)] = true;
    }
    starts[body->length] = true;
    return starts;
}

/* Returns how often the block ran. */
static double count_block(struct samples *lines, const struct body *body, unsigned start, unsigned end)
{
    double cpu_ns = 0, instructions = 0;

    for (unsigned i = start; i < end; i++) {
        cpu_ns += (double)body->cpu_ns[i];
        instructions += !body->code[i].is_padding;
    }

    const double runs = INSTRUCTIONS_PER_NS * cpu_ns / MAX(instructions, 1);

    for (unsigned i = start; i < end; i++)
        if (!body->code[i].is_padding)
            count_at(lines, body, i, SAMPLE_LINE, runs * places_turns(body->places, body->code[i].frame));
    return runs;
}

static void count_lines(struct samples *samples, const struct body *body)
{
    g_autoptr(Samples) lines = samples_new();
    g_autofree bool *starts = find_block_starts(body);
    double entries = (double)body->entries;

    for (unsigned start = 0, end = 1; end <= body->length; end++) {
        if (starts[end]) {
            const double runs = count_block(lines, body, start, end);

            entries = start == 0 && entries == 0 ? runs : entries;
            start = end;
        }
    }
    for (unsigned i = 0; i < body->length && !count_at(lines, body, i, SAMPLE_ENTRIES, entries); i++)
        continue;
    samples_take_largest(samples, lines);
}

/* Takes the marks in the function that holds the first, and returns how many that is. */
static unsigned count_function(struct samples *samples, struct places *places,
                               struct disassembler *disassembler, const struct mark *marks, unsigned count)
{
    g_autoptr(GArray) code = disassemble_around(disassembler, marks->address);
    g_autofree uint64_t *cpu_ns = g_new0(uint64_t, code->len);
    struct body body = {places, (const struct disassembled *)code->data, code->len, cpu_ns, 0};
    unsigned taken = 0;

    while (taken < count && instruction_at(&body, marks[taken].address) < body.length)
        take_mark(samples, &body, &marks[taken++]);
    count_lines(samples, &body);
    return MAX(taken, 1);
}

static bool count_module(struct samples *samples, const struct profile *profile, const struct module *module,
                         bool with_listings, GError **error)
{
    g_autoptr(GArray) marks = find_marks(profile, module);
    g_autoptr(GError) unreadable = NULL;

    if (marks->len == 0 || !g_path_is_absolute(module->path))
        return true;

    g_autoptr(Profile) unheard_warnings = profile_new();
    g_autoptr(Places) places = places_open(module, with_listings ? samples : NULL, &unreadable);

    if (places && !places_are_clangs(places) && !module->is_program)
        return true;

    g_autoptr(Disassembler) disassembler =
        places ? disassembler_open(unheard_warnings, module, &unreadable) : NULL;

    if (!disassembler) {
        complain("%s, so its samples are left out\n  Put the recorded build back, or record again.",
                 unreadable->message);
        return true;
    }

    const unsigned known = samples->counts->len;

    for (unsigned i = 0; i < marks->len;)
        i += count_function(samples, places, disassembler, &g_array_index(marks, struct mark, i),
                            marks->len - i);
    return samples->counts->len == known || places_check(places, error);
}

struct samples *samples_from_recording(const struct profile *profile, bool with_listings, GError **error)
{
    g_autoptr(Samples) samples = samples_new();

    if (!(profile->measures & MEASURES_SAMPLES)) {
        fail(error, "the recording has no samples\n  Record with: limbtrace record --mode sample -- PROGRAM");
        return NULL;
    }
    FOR_EACH (struct module, module, profile->modules)
        if (!count_module(samples, profile, module, with_listings, error))
            return NULL;
    if (samples->counts->len == 0) {
        fail(error, "no sample can be placed on a line of the program's source\n"
                    "  Build it with CC=\"limbtrace pgo train -- clang\", and record a longer run.");
        return NULL;
    }
    samples_normalise(samples);
    return g_steal_pointer(&samples);
}
