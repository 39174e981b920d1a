/* The timeline in the Trace Event format, for Perfetto, speedscope and chrome://tracing. */
#include "cli/analysis/timeline.h"
#include "cli/export/export.h"
#include "cli/util/error.h"
#include "cli/util/json.h"

enum { BEYOND_SYSTEM_IDS = 1 << 22, NS_PER_US = 1000 };

struct trace {
    struct json *json;
    unsigned *pids, *tids; /* by process id and thread id */
    uint64_t origin_ns;
};

/* The system's id, unless another host or an exec has used it too. */
static unsigned distinct_id(GHashTable *taken, unsigned system_id, unsigned index)
{
    bool usable = system_id > 0 && system_id < BEYOND_SYSTEM_IDS;

    return usable && g_hash_table_add(taken, GUINT_TO_POINTER(system_id)) ? system_id
                                                                          : BEYOND_SYSTEM_IDS + index;
}

static void begin_event(struct json *json, const char *phase, const char *name, unsigned pid, unsigned tid)
{
    json_begin_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "name", name);
    json_uint(json, "pid", pid);
    json_uint(json, "tid", tid);
}

static void write_name(struct json *json, const char *kind, unsigned pid, unsigned tid, const char *name)
{
    begin_event(json, "M", kind, pid, tid);
    json_begin_object(json, "args");
    json_string(json, "name", name ? name : "");
    json_end_object(json);
    json_end_object(json);
}

static void write_names(struct trace *trace, const struct profile *profile)
{
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL), tids = g_hash_table_new(NULL, NULL);

    FOR_EACH (struct process, process, profile->processes) {
        g_autofree char *name = process->mpi_rank < 0
                                    ? g_strdup(process->program)
                                    : g_strdup_printf("%s, rank %d", process->program, process->mpi_rank);

        trace->pids[process->id] = distinct_id(pids, process->pid, process->id);
        write_name(trace->json, "process_name", trace->pids[process->id], 0, name);
    }
    FOR_EACH (struct thread, thread, profile->threads) {
        trace->tids[thread->id] = distinct_id(tids, thread->system_id, thread->id);
        write_name(trace->json, "thread_name", trace->pids[thread->process->id], trace->tids[thread->id],
                   thread->name);
    }
}

static void write_call(const struct trace *trace, const struct call *call)
{
    const struct function *function = call->context->function;
    struct json *json = trace->json;

    begin_event(json, "X", function->name, trace->pids[call->thread->process->id],
                trace->tids[call->thread->id]);
    json_string(json, "cat", function->module ? function->module->name : "");
    json_real(json, "ts", (double)(call->start_realtime_ns - trace->origin_ns) / NS_PER_US);
    json_real(json, "dur", (double)call->ns / NS_PER_US);
    if (call->limbs[0]) {
        json_begin_object(json, "args");
        json_uint(json, "limbs", call->limbs[0]);
        if (call->limbs[1])
            json_uint(json, "second_limbs", call->limbs[1]);
        json_end_object(json);
    }
    json_end_object(json);
}

bool export_chrome(const struct export_request *request, GError **error)
{
    const struct profile *profile = request->profile;

    if (!(profile->measures & MEASURES_TIMELINE))
        return fail(error, "this recording kept no single calls, so it has no timeline\n"
                           "  Record it with: limbtrace record --timeline -- PROGRAM");

    g_autofree unsigned *pids = g_new(unsigned, profile->processes->len);
    g_autofree unsigned *tids = g_new(unsigned, profile->threads->len);
    g_autofree char *summary = timeline_summary(profile);
    struct trace trace = {json_open(request->stream), pids, tids, timeline_origin_ns(profile)};

    json_begin_object(trace.json, NULL);
    json_begin_array(trace.json, "traceEvents");
    write_names(&trace, profile);
    FOR_EACH (struct call, call, profile->timeline)
        write_call(&trace, call);
    json_end_array(trace.json);
    json_string(trace.json, "displayTimeUnit", "ns");
    json_begin_object(trace.json, "otherData");
    json_string(trace.json, "title", request->title);
    json_string(trace.json, "timeline", summary);
    json_uint(trace.json, "dropped_calls", profile->timeline_dropped_calls);
    json_uint(trace.json, "min_ns", profile->timeline_min_ns);
    json_end_object(trace.json);
    json_end_object(trace.json);
    json_close(trace.json);
    if (profile->timeline_dropped_calls)
        complain("%s", summary);
    return true;
}
