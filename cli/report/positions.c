/* Says where the threads were when a process stopped short. */
#include "cli/report/cells.h"
#include "cli/report/views.h"
#include "cli/util/abbreviate.h"
#include "cli/util/text.h"

enum { MOST_PROCESSES = 3, MOST_POSITIONS = 4, USUAL_WIDTH = 110, NARROWEST_PATH = 30 };

/* The threads of one process that were in one context. */
struct position {
    const struct thread *first;
    unsigned threads;
};

/* 0 for an ending that needs no explanation; the gravest is the highest. */
static unsigned gravity_of(const struct process *process)
{
    static const unsigned gravities[] = {[ENDING_EXEC] = 0,
                                         [ENDING_EXIT] = 1,
                                         [ENDING_UNKNOWN] = 2,
                                         [ENDING_RUNNING] = 3,
                                         [ENDING_SIGNAL] = 4};

    return process->ending == ENDING_EXIT && process->status <= 0 ? 0 : gravities[process->ending];
}

static gint graver_process_first(gconstpointer one, gconstpointer other)
{
    return (int)gravity_of(*(struct process *const *)other) - (int)gravity_of(*(struct process *const *)one);
}

static GArray *gather_positions(const struct profile *profile, const struct process *process)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(struct position));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* from 1, by context */

    FOR_EACH (struct thread, thread, profile->threads) {
        if (thread->process != process || !thread->position)
            continue;
        if (!g_hash_table_contains(numbers, thread->position)) {
            g_array_append_vals(positions, &(struct position){.first = thread}, 1);
            g_hash_table_insert(numbers, thread->position, GUINT_TO_POINTER(positions->len));
        }

        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, thread->position));

        g_array_index(positions, struct position, number - 1).threads++;
    }
    return positions;
}

static char *fate_phrase(const struct process *process)
{
    g_autofree char *ending = ending_phrase(process);

    if (process->ending == ENDING_SIGNAL)
        return g_strconcat("was killed by ", ending, NULL);
    if (process->ending == ENDING_EXIT)
        return g_strdup_printf("exited with status %d", process->status);
    return g_strdup(process->ending == ENDING_RUNNING ? "is still running"
                                                      : "stopped without its exit handlers");
}

static void show_position(struct report *report, const struct position *position)
{
    const struct thread *thread = position->first;
    g_autofree char *who = position->threads > 1 ? g_strdup_printf("%u threads", position->threads)
                           : thread->system_id == thread->process->pid
                               ? g_strdup("main thread")
                               : g_strdup_printf("thread %u", thread->system_id);
    g_autofree char *label = g_strdup_printf("  %s in ", who);
    size_t width = report->terminal.width ? report->terminal.width : USUAL_WIDTH;
    g_autofree char *path = path_phrase(report, thread->position);
    g_autofree char *safe = text_for_terminal(path);
    g_autofree char *brief =
        abbreviate(safe, MAX(width, text_width(label) + NARROWEST_PATH) - text_width(label));

    report_remark(report, "%s%s", label, brief);
}

/* Returns whether some threads were left out. */
static bool show_process(struct report *report, const struct process *process)
{
    g_autoptr(GArray) positions = gather_positions(report->profile, process);
    g_autofree char *fate = fate_phrase(process);

    report_remark(report, "%s (pid %u) %s:", process->program, process->pid, fate);
    for (guint i = 0; i < MIN(positions->len, MOST_POSITIONS); i++)
        show_position(report, &g_array_index(positions, struct position, i));
    return positions->len > MOST_POSITIONS;
}

void show_positions(struct report *report)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) stopped = g_ptr_array_new();

    FOR_EACH (struct thread, thread, report->profile->threads)
        if (thread->position && gravity_of(thread->process) > 0 && g_hash_table_add(seen, thread->process))
            g_ptr_array_add(stopped, thread->process);
    g_ptr_array_sort(stopped, graver_process_first);

    bool more = stopped->len > MOST_PROCESSES;

    for (guint i = 0; i < MIN(stopped->len, MOST_PROCESSES); i++)
        more |= show_process(report, stopped->pdata[i]);
    if (more)
        report_remark(report, "--threads shows where the other threads were.");
}
