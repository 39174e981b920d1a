#include "cli/export/html_data.h"

#include "cli/analysis/timeline.h"
#include "cli/export/arcs.h"
#include "cli/util/text.h"

/* Writes an array with one value for each element, which is far smaller than an object for each. */
#define WRITE_COLUMN(json, key, type, item, array, value) \
    do {                                                  \
        json_begin_array(json, key);                      \
        FOR_EACH (type, item, array)                      \
            json_int(json, NULL, (int64_t)(value));       \
        json_end_array(json);                             \
    } while (0)

#define ID_OR_NONE(element) ((element) ? (int64_t)(element)->id : -1)

static void write_text(struct json *json, const char *key, const char *text)
{
    g_autofree char *safe = text_for_terminal(text ? text : "");

    json_string(json, key, safe);
}

static void write_place(struct json *json, const struct source_line *source)
{
    write_text(json, "file", source->file);
    json_uint(json, "line", source->line);
}

static void write_figures(struct json *json, const struct figures *figures)
{
    json_uint(json, "calls", figures->calls);
    json_uint(json, "total_ns", figures->total_ns);
    json_uint(json, "self_ns", figures->self_ns);
    json_uint(json, "error_ns", figures->error_ns);
    json_uint(json, "self_error_ns", figures->self_error_ns);
    json_uint(json, "off_cpu_ns", figures->off_cpu_ns);
    json_uint(json, "samples", figures->samples);
    json_uint(json, "open_calls", figures->open_calls);
    json_uint(json, "inlined_calls", figures->inlined_calls);
    json_bool(json, "estimated", figures->estimated);
}

static void write_durations(struct json *json, const struct durations *durations)
{
    json_begin_object(json, "durations");
    json_uint(json, "min_ns", durations->min_ns);
    json_uint(json, "p50_ns", durations_percentile_ns(durations, 50));
    json_uint(json, "p99_ns", durations_percentile_ns(durations, 99));
    json_uint(json, "max_ns", durations->max_ns);
    json_begin_array(json, "bins");
    for (size_t i = 0; i < durations->bin_count; i++) {
        json_begin_array(json, NULL);
        json_uint(json, NULL, durations->bins[i].ns);
        json_uint(json, NULL, durations->bins[i].calls);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

/* The page adds up the rows that have the same size in several contexts. */
static void write_sizes(struct json *json, const struct function *function)
{
    json_begin_array(json, "sizes");
    FOR_EACH (struct context, context, function->contexts) {
        FOR_EACH (struct size_row, row, context->sizes) {
            json_begin_object(json, NULL);
            json_begin_array(json, "limbs");
            json_uint(json, NULL, row->limbs[0]);
            json_uint(json, NULL, row->limbs[1]);
            json_end_array(json);
            json_uint(json, "calls", row->calls);
            json_uint(json, "total_ns", row->total_ns);
            json_uint(json, "work", row->work);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void write_functions(struct json *json, const struct profile *profile)
{
    json_begin_array(json, "functions");
    FOR_EACH (struct function, function, profile->functions) {
        json_begin_object(json, NULL);
        json_uint(json, "id", function->id);
        write_text(json, "name", function->name);
        write_text(json, "module", function->module ? function->module->name : NULL);
        write_text(json, "variant", function->variant);
        write_place(json, &function->source);
        write_figures(json, &function->figures);
        if (function->durations.calls)
            write_durations(json, &function->durations);
        write_sizes(json, function);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_contexts(struct json *json, const struct profile *profile, const struct metric *metric)
{
    const GPtrArray *all = profile->contexts;

    json_begin_object(json, "contexts");
    WRITE_COLUMN(json, "parent", struct context, context, all, ID_OR_NONE(context->parent));
    WRITE_COLUMN(json, "function", struct context, context, all, context->function->id);
    WRITE_COLUMN(json, "calls", struct context, context, all, context->figures.calls);
    WRITE_COLUMN(json, "self_weight", struct context, context, all, metric->self(context));
    WRITE_COLUMN(json, "error_ns", struct context, context, all, context->figures.error_ns);
    json_end_object(json);
}

static void write_arcs(struct json *json, const struct profile *profile)
{
    g_autoptr(GArray) arcs = call_graph_arcs(profile, &metrics[METRIC_TIME], ARCS_BY_LINE);

    json_begin_array(json, "arcs");
    for (guint i = 0; i < arcs->len; i++) {
        const struct arc *arc = &g_array_index(arcs, struct arc, i);

        json_begin_object(json, NULL);
        json_int(json, "caller", ID_OR_NONE(arc->caller));
        json_uint(json, "callee", arc->callee->id);
        write_place(json, &arc->source);
        json_uint(json, "calls", arc->calls);
        json_uint(json, "total_ns", arc->total);
        json_bool(json, "recursive", arc->recursive);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_threads(struct json *json, const struct profile *profile)
{
    json_begin_array(json, "threads");
    FOR_EACH (struct thread, thread, profile->threads) {
        json_begin_object(json, NULL);
        write_text(json, "name", thread->name);
        json_uint(json, "system_id", thread->system_id);
        json_uint(json, "merged_threads", thread->merged_threads);
        write_text(json, "program", thread->process->program);
        json_uint(json, "pid", thread->process->pid);
        write_text(json, "host", thread->process->host);
        json_int(json, "rank", thread->process->mpi_rank);
        json_uint(json, "calls", thread->calls);
        json_uint(json, "total_ns", thread->total_ns);
        json_uint(json, "off_cpu_ns", thread->off_cpu_ns);
        json_uint(json, "untraced_ns", thread->untraced_ns);
        json_int(json, "hottest", ID_OR_NONE(thread->hottest));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_timeline(struct json *json, const struct profile *profile)
{
    g_autofree char *summary = timeline_summary(profile);
    uint64_t origin_ns = timeline_origin_ns(profile);
    const GPtrArray *all = profile->timeline;

    json_begin_object(json, "timeline");
    json_string(json, "summary", summary);
    WRITE_COLUMN(json, "thread", struct call, call, all, call->thread->id);
    WRITE_COLUMN(json, "function", struct call, call, all, call->context->function->id);
    WRITE_COLUMN(json, "start_ns", struct call, call, all, call->start_realtime_ns - origin_ns);
    WRITE_COLUMN(json, "ns", struct call, call, all, call->ns);
    json_end_object(json);
}

static void write_summary(struct json *json, const struct export_request *request)
{
    const struct profile *profile = request->profile;

    json_string(json, "title", request->title);
    write_text(json, "mode", profile->mode);
    json_string(json, "metric", request->metric->name);
    json_begin_object(json, "measures");
    json_bool(json, "durations", profile->measures & MEASURES_DURATIONS);
    for (size_t i = 0; i < METRICS; i++)
        json_bool(json, metrics[i].name, profile->measures & metrics[i].needs);
    json_end_object(json);
    json_bool(json, "raw", profile->raw);
    write_figures(json, &profile->figures);
    json_uint(json, "elapsed_ns", profile->elapsed_ns);
    json_uint(json, "overhead_ns", profile->figures.overhead_ns + profile->setup_ns);
    json_uint(json, "untraced_ns", profile->untraced_ns);
    json_uint(json, "process_count", profile->processes->len);
    json_begin_array(json, "warnings");
    FOR_EACH (char, warning, profile->warnings)
        json_string(json, NULL, warning);
    json_end_array(json);
}

void html_write_data(const struct export_request *request, FILE *stream)
{
    const struct profile *profile = request->profile;
    struct json *json = json_open(stream);

    json_begin_object(json, NULL);
    write_summary(json, request);
    write_functions(json, profile);
    write_contexts(json, profile, request->metric);
    write_arcs(json, profile);
    write_threads(json, profile);
    if (profile->measures & MEASURES_TIMELINE)
        write_timeline(json, profile);
    if (request->with_source)
        html_write_excerpts(json, profile);
    json_end_object(json);
    json_close(json);
}
