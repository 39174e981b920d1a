/* The report without a view option: one screen of text, the whole profile as JSON, or the functions as CSV.
 */
#include "cli/report/advice.h"
#include "cli/report/cells.h"
#include "cli/report/records.h"
#include "cli/report/select.h"
#include "cli/report/views.h"
#include "cli/util/text.h"

enum { SUMMARY_ROWS = 10, MOST_POSITIONS = 3, WIDEST_POSITION = 110 };

static void show_position(struct report *report, const struct thread *thread)
{
    const struct process *process = thread->process;
    g_autofree char *path = path_phrase(report, thread->position);
    g_autofree char *safe = text_for_terminal(path);
    g_autofree char *position = text_shorten(safe, WIDEST_POSITION);
    g_autofree char *ending = ending_phrase(process);
    g_autofree char *who = thread->system_id == process->pid
                               ? g_strdup_printf("%s (pid %u)", process->program, process->pid)
                               : g_strdup_printf("Thread %u of %s", thread->system_id, process->program);

    if (process->ending == ENDING_SIGNAL)
        report_remark(report, "%s was killed by %s in %s", who, ending, position);
    else if (process->ending == ENDING_RUNNING)
        report_remark(report, "%s is still running, in %s", who, position);
    else
        report_remark(report, "%s was last seen in %s", who, position);
}

void show_findings(struct report *report)
{
    static const enum ending gravest_first[] = {ENDING_SIGNAL, ENDING_RUNNING, ENDING_UNKNOWN};
    g_autoptr(GPtrArray) advice = advice_for(report->profile);
    guint stopped = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(gravest_first); i++)
        FOR_EACH (struct thread, thread, report->profile->threads)
            if (thread->position && thread->process->ending == gravest_first[i] && stopped++ < MOST_POSITIONS)
                show_position(report, thread);
    if (stopped > MOST_POSITIONS)
        report_remark(report, "--threads shows where the other %u threads were.", stopped - MOST_POSITIONS);
    FOR_EACH (const char, sentence, advice)
        report_remark(report, "%s", sentence);
}

static void show_other_views(struct report *report)
{
    const struct profile *profile = report->profile;
    bool sized = false;

    FOR_EACH (struct context, context, profile->contexts)
        sized |= context->sizes != NULL;
    report_remark(report, "More views: --tree, --flat, --callers F%s%s%s; see --help.",
                  sized ? ", --sizes" : "", profile->processes->len > 1 ? ", --processes" : "",
                  profile->threads->len > profile->processes->len ? ", --threads" : "");
}

static bool write_whole_profile(struct report *report, GError **error)
{
    guint omitted;
    g_autoptr(GPtrArray) functions = select_functions(report, 0, &omitted);
    g_autoptr(GPtrArray) contexts = select_contexts(report, 0, &omitted);

    write_function_records(report, functions);
    write_context_records(report, contexts);
    write_call_site_records(report, contexts);
    show_ranks(report, 0);
    return view_processes(report, error) && view_threads(report, error) && view_modules(report, error);
}

bool view_summary(struct report *report, GError **error)
{
    if (report->options.format == REPORT_JSON)
        return write_whole_profile(report, error);
    if (report->options.format == REPORT_CSV)
        return view_flat(report, error);
    show_hottest_functions(report, SUMMARY_ROWS);
    show_ranks(report, SUMMARY_ROWS / 2);
    show_findings(report);
    show_other_views(report);
    return true;
}
