#include "cli/merge/schema.h"

#include "cli/model/build.h"
#include "cli/util/error.h"
#include "cli/util/text.h"

#include <stddef.h>

/* A field is named after its member, and the names are part of the format. ROW is the table's structure. */
#define FIELD(member, ...)                                                                  \
    {                                                                                       \
#member, offsetof(ROW, member), sizeof(__typeof__(((ROW *)0)->member)), __VA_ARGS__ \
    }
#define NUMBER(member) FIELD(member, FIELD_NUMBER, false, 0)
#define FLAG(member) FIELD(member, FIELD_FLAG, false, 0)
#define STRING(member) FIELD(member, FIELD_STRING, true, 0)
#define STRING_OR_NULL(member) FIELD(member, FIELD_STRING, false, 0)
#define REFERENCE(member, table) FIELD(member, FIELD_REFERENCE, true, table)
#define REFERENCE_OR_NULL(member, table) FIELD(member, FIELD_REFERENCE, false, table)

static void list_elements(const GPtrArray *elements, GArray *rows)
{
    FOR_EACH (void, element, elements)
        g_array_append_vals(rows, element, 1);
}

/* Defines the list function of a table whose rows are the elements of one of the profile's arrays. */
#define LIST_ARRAY(array)                                                 \
    static void list_##array(const struct profile *profile, GArray *rows) \
    {                                                                     \
        list_elements(profile->array, rows);                              \
    }

LIST_ARRAY(modules)
LIST_ARRAY(functions)
LIST_ARRAY(contexts)
LIST_ARRAY(processes)
LIST_ARRAY(threads)
LIST_ARRAY(slowest)
LIST_ARRAY(timeline)
LIST_ARRAY(rank_shares)

#define ROW struct profile
_Static_assert(LOSSES == 5, "each kind of loss needs a column");
static const struct field profile_fields[] = {
    STRING(mode),
    STRING_OR_NULL(command),
    NUMBER(measures),
    FLAG(raw),
    NUMBER(run_count),
    NUMBER(lost_calls[0]),
    NUMBER(lost_calls[1]),
    NUMBER(lost_calls[2]),
    NUMBER(lost_calls[3]),
    NUMBER(lost_calls[4]),
    NUMBER(setup_ns),
    NUMBER(elapsed_ns),
    NUMBER(timeline_dropped_calls),
    NUMBER(timeline_min_ns),
    {0},
};
#undef ROW

static void list_profile(const struct profile *profile, GArray *rows)
{
    g_array_append_vals(rows, profile, 1);
}

static bool check_options(const struct merging *merging, const struct profile *stored)
{
    const struct read_options *read = merging->options;

    if (read->fold_inlined || read->thread)
        return fail(merging->error,
                    "%s cannot be applied once recordings are merged\n  Give it to limbtrace merge.",
                    read->thread ? "--thread" : "--fold-inlined");
    if (stored->raw != merging->profile->raw)
        return fail(merging->error, "it was merged %s --raw, so it can only be read that way",
                    stored->raw ? "with" : "without");
    return true;
}

static void *add_profile(struct merging *merging, void *row)
{
    struct profile *stored = row, *sum = merging->profile;

    if (!check_options(merging, stored) ||
        !profile_set_mode(sum, stored->mode, stored->measures, merging->error))
        return NULL;
    for (size_t i = 0; i < LOSSES; i++)
        sum->lost_calls[i] += stored->lost_calls[i];
    sum->command = stored->command;
    sum->run_count += stored->run_count;
    sum->setup_ns += stored->setup_ns;
    sum->elapsed_ns += stored->elapsed_ns;
    sum->timeline_dropped_calls += stored->timeline_dropped_calls;
    sum->timeline_min_ns = MAX(sum->timeline_min_ns, stored->timeline_min_ns);
    return sum;
}

struct warning_row {
    const char *text;
};

#define ROW struct warning_row
static const struct field warning_fields[] = {STRING(text), {0}};
#undef ROW

static void list_warnings(const struct profile *profile, GArray *rows)
{
    FOR_EACH (char, text, profile->warnings)
        g_array_append_vals(rows, &(struct warning_row){text}, 1);
}

static void *add_warning(struct merging *merging, void *row)
{
    profile_warn(merging->profile, "%s", ((struct warning_row *)row)->text);
    return merging->profile;
}

#define ROW struct module
static const struct field module_fields[] = {
    STRING(path), STRING_OR_NULL(build_id), FLAG(is_program), FLAG(patched), {0}};
#undef ROW

static void *add_module(struct merging *merging, void *row)
{
    struct module *stored = row, *sum = profile_module(merging->profile, stored->path, stored->build_id);

    sum->is_program |= stored->is_program;
    sum->patched |= stored->patched;
    return sum;
}

#define ROW struct function
static const struct field function_fields[] = {
    STRING(name),
    STRING_OR_NULL(symbol),
    STRING_OR_NULL(variant),
    REFERENCE_OR_NULL(module, TABLE_MODULES),
    NUMBER(address),
    STRING_OR_NULL(source.file),
    NUMBER(source.line),
    NUMBER(nested_ns),
    {0},
};
#undef ROW

static void *add_function(struct merging *merging, void *row)
{
    struct function *stored = row, *sum = profile_function(merging->profile, stored);

    sum->nested_ns += stored->nested_ns;
    return sum;
}

#define ROW struct context
static const struct field context_fields[] = {
    REFERENCE(function, TABLE_FUNCTIONS),
    REFERENCE_OR_NULL(parent, TABLE_CONTEXTS),
    NUMBER(figures.calls),
    NUMBER(figures.recursive_calls),
    NUMBER(figures.open_calls),
    NUMBER(figures.inlined_calls),
    NUMBER(figures.self_ns),
    NUMBER(figures.self_off_cpu_ns),
    NUMBER(figures.self_error_ns),
    NUMBER(figures.own_error_ns),
    NUMBER(figures.self_overhead_ns),
    NUMBER(figures.caused_overhead_ns),
    NUMBER(figures.samples),
    FLAG(figures.estimated),
    NUMBER(durations.calls),
    NUMBER(durations.min_ns),
    NUMBER(durations.max_ns),
    NUMBER(durations.bin_count),
    {0},
};
#undef ROW

static bool take_bins(struct merging *merging, struct durations *durations)
{
    if (durations->bin_count > merging->bin_count)
        return false;
    if (durations->bin_count == 0)
        return true;
    durations->bins = (struct duration_bin *)merging->bins;
    merging->bins += durations->bin_count;
    merging->bin_count -= durations->bin_count;
    for (size_t i = 1; i < durations->bin_count; i++)
        if (durations->bins[i].ns < durations->bins[i - 1].ns)
            return false;
    return true;
}

static void *add_context(struct merging *merging, void *row)
{
    struct context *stored = row, *sum = profile_context(merging->profile, stored->parent, stored->function);

    if (sum->parent != stored->parent || !take_bins(merging, &stored->durations))
        return NULL;
    figures_add_self(&sum->figures, &stored->figures);
    durations_add(&sum->durations, &stored->durations);
    return sum;
}

#define ROW struct call_site
static const struct field site_fields[] = {
    REFERENCE(callee, TABLE_CONTEXTS),
    REFERENCE_OR_NULL(caller, TABLE_CONTEXTS),
    REFERENCE_OR_NULL(module, TABLE_MODULES),
    NUMBER(address),
    STRING_OR_NULL(source.file),
    NUMBER(source.line),
    STRING_OR_NULL(via),
    FLAG(inlined),
    FLAG(recursive),
    FLAG(by_signal),
    NUMBER(calls),
    NUMBER(total_ns),
    {0},
};
#undef ROW

static void list_sites(const struct profile *profile, GArray *rows)
{
    FOR_EACH (struct context, context, profile->contexts)
        list_elements(context->sites, rows);
}

static void *add_site(struct merging *merging, void *row)
{
    struct call_site *stored = row, *sum = profile_call_site(merging->profile, stored);

    sum->calls += stored->calls;
    sum->total_ns += stored->total_ns;
    return sum;
}

struct owned_size_row {
    struct context *context;
    struct size_row size;
};

#define ROW struct owned_size_row
static const struct field size_fields[] = {
    REFERENCE(context, TABLE_CONTEXTS),
    NUMBER(size.limbs[0]),
    NUMBER(size.limbs[1]),
    NUMBER(size.calls),
    NUMBER(size.total_ns),
    NUMBER(size.work),
    {0},
};
#undef ROW

static void list_sizes(const struct profile *profile, GArray *rows)
{
    FOR_EACH (struct context, context, profile->contexts)
        FOR_EACH (struct size_row, size, context->sizes)
            g_array_append_vals(rows, &(struct owned_size_row){context, *size}, 1);
}

static void *add_size(struct merging *merging, void *row)
{
    struct owned_size_row *stored = row;
    struct size_row *sum = profile_size_row(merging->profile, stored->context, stored->size.limbs);

    sum->calls += stored->size.calls;
    sum->total_ns += stored->size.total_ns;
    sum->work += stored->size.work;
    return sum;
}

#define ROW struct process
static const struct field process_fields[] = {
    NUMBER(pid),        NUMBER(parent_pid),  NUMBER(mpi_rank),
    STRING(host),       STRING(program),     STRING(command),
    NUMBER(ending),     NUMBER(status),      NUMBER(start_realtime_ns),
    NUMBER(elapsed_ns), NUMBER(ns_per_tick), {0},
};
#undef ROW

static void *add_process(struct merging *merging, void *row)
{
    struct process *stored = row;
    const char *wanted = merging->options->program;

    if (stored->ending > ENDING_RUNNING)
        return NULL;
    if (wanted && !text_matches(wanted, stored->program)) {
        fail(merging->error,
             "--program cannot take %s out once recordings are merged\n  Give it to limbtrace merge.",
             stored->program);
        return NULL;
    }

    struct process *process = profile_add_process(merging->profile);

    stored->id = process->id;
    *process = *stored;
    return process;
}

#define ROW struct thread
static const struct field thread_fields[] = {
    REFERENCE(process, TABLE_PROCESSES),
    NUMBER(system_id),
    STRING(name),
    NUMBER(merged_threads),
    NUMBER(start_realtime_ns),
    NUMBER(calls),
    NUMBER(total_ns),
    NUMBER(off_cpu_ns),
    NUMBER(untraced_ns),
    NUMBER(limb_work),
    REFERENCE_OR_NULL(position, TABLE_CONTEXTS),
    REFERENCE_OR_NULL(hottest, TABLE_FUNCTIONS),
    {0},
};
#undef ROW

static void *add_thread(struct merging *merging, void *row)
{
    struct thread *stored = row, *thread = profile_add_thread(merging->profile, stored->process);

    stored->id = thread->id;
    *thread = *stored;
    return thread;
}

#define ROW struct call
static const struct field call_fields[] = {
    REFERENCE(context, TABLE_CONTEXTS),
    REFERENCE(thread, TABLE_THREADS),
    NUMBER(start_realtime_ns),
    NUMBER(ns),
    NUMBER(limbs[0]),
    NUMBER(limbs[1]),
    {0},
};
#undef ROW

static void *add_slow_call(struct merging *merging, void *row)
{
    profile_offer_slow_call(merging->profile, row);
    return merging->profile;
}

static void *add_timeline_call(struct merging *merging, void *row)
{
    profile_add_timeline_call(merging->profile, row);
    return merging->profile;
}

#define ROW struct rank_share
static const struct field rank_share_fields[] = {
    REFERENCE(function, TABLE_FUNCTIONS),
    NUMBER(mpi_rank),
    NUMBER(calls),
    NUMBER(self_ns),
    NUMBER(total_ns),
    {0},
};
#undef ROW

static void *add_rank_share(struct merging *merging, void *row)
{
    struct rank_share *stored = row,
                      *sum = profile_rank_share(merging->profile, stored->function, stored->mpi_rank);

    sum->calls += stored->calls;
    sum->self_ns += stored->self_ns;
    sum->total_ns += stored->total_ns;
    return sum;
}

const struct stored_table stored_tables[TABLES] = {
    [TABLE_PROFILE] = {"profile", sizeof(struct profile), profile_fields, list_profile, add_profile},
    [TABLE_WARNINGS] = {"warnings", sizeof(struct warning_row), warning_fields, list_warnings, add_warning},
    [TABLE_MODULES] = {"modules", sizeof(struct module), module_fields, list_modules, add_module},
    [TABLE_FUNCTIONS] = {"functions", sizeof(struct function), function_fields, list_functions, add_function},
    [TABLE_CONTEXTS] = {"contexts", sizeof(struct context), context_fields, list_contexts, add_context},
    [TABLE_SITES] = {"sites", sizeof(struct call_site), site_fields, list_sites, add_site},
    [TABLE_SIZES] = {"sizes", sizeof(struct owned_size_row), size_fields, list_sizes, add_size},
    [TABLE_PROCESSES] = {"processes", sizeof(struct process), process_fields, list_processes, add_process},
    [TABLE_THREADS] = {"threads", sizeof(struct thread), thread_fields, list_threads, add_thread},
    [TABLE_SLOWEST] = {"slowest", sizeof(struct call), call_fields, list_slowest, add_slow_call},
    [TABLE_TIMELINE] = {"timeline", sizeof(struct call), call_fields, list_timeline, add_timeline_call},
    [TABLE_RANK_SHARES] = {"ranks", sizeof(struct rank_share), rank_share_fields, list_rank_shares,
                           add_rank_share},
};
