/* --slowest: single calls. */
#include "cli/report/cells.h"
#include "cli/report/select.h"
#include "cli/report/views.h"

enum { TEXT_ROWS = 20 };

static const struct column columns[] = {
    {"total_ns", "Time", UNIT_NS, 0},
    {"start_ns", "Started at", UNIT_NS, 0},
    {"start_realtime_ns", NULL, UNIT_NUMBER, 0},
    {"pid", NULL, UNIT_NUMBER, 0},
    {"tid", NULL, UNIT_NUMBER, 0},
    {NULL, "Thread", UNIT_NUMBER, 0},
    {"thread_name", NULL, UNIT_TEXT, 0},
    {NULL, "Limbs", UNIT_TEXT, 0},
    {"limbs", NULL, UNIT_NUMBER, 0},
    {"second_limbs", NULL, UNIT_NUMBER, 0},
    {"function", NULL, UNIT_TEXT, 0},
    {"context", NULL, UNIT_NUMBER, 0},
    {"path", "Call", UNIT_TEXT, 0},
};

static void add_call(struct report *report, struct table *table, const struct call *call,
                     uint64_t run_start_ns)
{
    g_autofree char *path = path_phrase(report, call->context);
    g_autofree char *limbs = limbs_phrase(call->limbs);
    struct cell thread_id = cell_if(!call->thread->merged_threads, cell_number(call->thread->system_id));

    TABLE_ROW(table, cell_number(call->ns),
              cell_number(MAX(call->start_realtime_ns, run_start_ns) - run_start_ns),
              cell_number(call->start_realtime_ns), cell_number(call->thread->process->pid), thread_id,
              cell_if(report->profile->threads->len > 1, thread_id), cell_text(call->thread->name),
              cell_text(limbs), cell_if(call->limbs[0], cell_number(call->limbs[0])),
              cell_if(call->limbs[1], cell_number(call->limbs[1])), cell_text(call->context->function->name),
              cell_number(call->context->id), cell_text(path));
}

static bool lies_under(const struct context *context, const struct context *ancestor)
{
    while (context->depth > ancestor->depth + 1)
        context = context->parent;
    return context->parent == ancestor;
}

/* Whether nine tenths of the call went to one listed call inside it, whose path names it anyway. */
static bool only_wraps(const struct report *report, const struct call *outer)
{
    FOR_EACH (struct call, inner, report->profile->slowest) {
        uint64_t apart_ns = MAX(inner->start_realtime_ns, outer->start_realtime_ns) -
                            MIN(inner->start_realtime_ns, outer->start_realtime_ns);

        if (inner->thread == outer->thread && inner->ns >= outer->ns / 10 * 9 && apart_ns < outer->ns &&
            lies_under(inner->context, outer->context) && report_wants(report, inner->context->function))
            return true;
    }
    return false;
}

/* Whether the call is nine tenths of a listed one that it recursed from. A call that only follows another
 * starts a whole duration later. */
static bool only_repeats(const struct report *report, const struct call *inner)
{
    FOR_EACH (struct call, outer, report->profile->slowest)
        if (outer->context == inner->context && outer->thread == inner->thread &&
            inner->ns >= outer->ns / 10 * 9 && inner->start_realtime_ns > outer->start_realtime_ns &&
            inner->start_realtime_ns - outer->start_realtime_ns < outer->ns / 2)
            return true;
    return false;
}

bool view_slowest(struct report *report, G_GNUC_UNUSED GError **error)
{
    const struct profile *profile = report->profile;
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    uint64_t run_start_ns = UINT64_MAX;
    guint wanted = 0;

    FOR_EACH (struct process, process, profile->processes)
        run_start_ns = MIN(run_start_ns, process->start_realtime_ns);
    FOR_EACH (struct call, call, profile->slowest) {
        if (!report_wants(report, call->context->function))
            continue;
        wanted++;
        if (report_has_room(report, table, TEXT_ROWS, call->ns, profile->figures.total_ns) &&
            !(report_is_abridged(report) && (only_wraps(report, call) || only_repeats(report, call))))
            add_call(report, table, call, run_start_ns);
    }
    report_table(report, "slowest", table, wanted - table->row_count);
    if (wanted == 0)
        report_remark(report,
                      "No such call is among the %d slowest that ended. --flat has each function's maximum.",
                      SLOWEST_CALLS);
    return true;
}
