#include "cli/read/gmon/gmon.h"

#include "cli/model/build.h"
#include "cli/read/gmon/graph.h"
#include "cli/read/gmon/program.h"
#include "cli/read/places.h"
#include "cli/read/runs.h"
#include "cli/util/error.h"
#include "cli/util/text.h"

#include <string.h>
#include <sys/gmon_out.h>
#include <sys/stat.h>

struct reader {
    struct profile *profile;
    struct module *module;
    struct symbol_table *table;
};

bool is_gmon_file(const char *path)
{
    g_autoptr(GBytes) bytes = map_file(path, NULL);

    return bytes && g_bytes_get_size(bytes) >= strlen(GMON_MAGIC) &&
           memcmp(g_bytes_get_data(bytes, NULL), GMON_MAGIC, strlen(GMON_MAGIC)) == 0;
}

/* A rounded address may fall in the padding before a function. */
static uint64_t skip_padding(const struct reader *reader, uint64_t address, uint64_t bytes)
{
    return symbols_function(reader->table, address)->entry ? address : address + bytes - 1;
}

static struct function *function_at(const struct reader *reader, uint64_t address)
{
    return function_of_frame(reader->profile, reader->module, symbols_function(reader->table, address));
}

static void add_records(const struct reader *reader, const struct gmon_records *records,
                        struct thread *thread)
{
    enum { CALLER_ROUNDING = 16 };
    g_autoptr(CallGraph) graph = call_graph_new(reader->profile);

    for (guint i = 0; i < records->arcs->len; i++) {
        const struct gmon_arc *arc = &g_array_index(records->arcs, struct gmon_arc, i);

        call_graph_add_calls(graph, function_at(reader, skip_padding(reader, arc->from, CALLER_ROUNDING)),
                             function_at(reader, arc->to), arc->calls);
    }
    for (guint i = 0; i < records->bins->len; i++) {
        const struct gmon_bin *bin = &g_array_index(records->bins, struct gmon_bin, i);
        uint64_t address = skip_padding(reader, bin->address, bin->bytes);

        call_graph_add_sample(graph,
                              &(struct sample){.module = reader->module,
                                               .address = address,
                                               .place = place_of_frame(reader->profile, reader->module,
                                                                       symbols_frame(reader->table, address)),
                                               .count = bin->samples,
                                               .cpu_ns = bin->samples * 1000000000 / records->rate_hz});
    }
    call_graph_unfold(graph, thread);
}

/* The file's time stands in for the start, and tells one run from another. */
static struct thread *add_process(struct profile *profile, const char *path, const struct module *program)
{
    struct process *process = profile_add_process(profile);
    struct thread *thread = profile_add_thread(profile, process);
    g_autofree char *command = text_for_shell(program->path);
    struct stat status = {0};

    stat(path, &status);
    process->host = profile_string(profile, "");
    process->program = thread->name = program->name;
    process->command = profile_string(profile, command);
    process->ending = ENDING_EXIT;
    process->start_realtime_ns = thread->start_realtime_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return thread;
}

bool gmon_load(struct profile *profile, const char *path, const struct read_options *options, GError **error)
{
    if (options->thread)
        return fail(error, "%s does not tell threads apart\n  Leave out --thread.", path);

    g_autoptr(GmonRecords) records = gmon_records_read(path, error);
    struct module *module = records ? gmon_program(profile, path, records, options->executable, error) : NULL;

    if (!module ||
        !profile_set_mode(profile, "gprof", MEASURES_CALLS | MEASURES_TIME | MEASURES_SAMPLES, error))
        return false;
    if (records->arcs->len + records->bins->len == 0)
        return fail(error, "%s holds no calls and no samples\n  Compile with -pg as well as linking with it.",
                    path);
    if (options->program && !text_matches(options->program, module->name))
        return true;

    struct symbols *symbols = symbols_open(NULL, profile);
    struct reader reader = {
        profile, module,
        symbols_table(symbols, &(struct module_identity){module->path, module->build_id, module->file_bytes,
                                                         module->file_modified_ns})};

    add_records(&reader, records, add_process(profile, path, module));
    symbols_free(symbols);
    profile->run_count++;
    profile->sampling.rate_hz = records->rate_hz;
    profile_warn(
        profile,
        "time per caller is an estimate: gmon.out holds no call paths, so each function's time is divided "
        "by its calls. Time in shared libraries is missing\n  To measure both, record with --mode sample.");
    return true;
}
