#include "cli/pgo/llvm/text.h"

#include "cli/model/model.h"

#include <inttypes.h>
#include <string.h>

/* Sorted counts that agree in their first frames. */
struct range {
    struct sample_count **start, **end;
};

/* A first character of one of these kinds would make the line a count, a comment, metadata or a context. */
static bool is_writable(const char *name)
{
    for (const char *at = name; *at; at++)
        if (g_ascii_isspace(*at) || g_ascii_iscntrl(*at) || *at == ':')
            return false;
    return !g_ascii_isdigit(*name) && !strchr("#![", *name);
}

static struct samples *by_name_alone(const struct samples *samples)
{
    struct samples *named = samples_new();

    FOR_EACH (struct sample_count, count, samples->counts) {
        bool writable = !count->callee || is_writable(count->callee);

        for (unsigned i = 0; i < count->depth; i++)
            writable &= is_writable(count->frames[i].function);
        if (!writable)
            continue;

        struct sample_count *copy =
            samples_add(named, count->kind, count->count, count->frames, count->depth);

        copy->callee = count->callee;
        for (unsigned i = 0; i < copy->depth; i++)
            copy->frames[i].listing = 0;
    }
    samples_normalise(named);
    return named;
}

static uint64_t sum_of(struct range range, enum sample_kind kind)
{
    uint64_t sum = 0;

    for (struct sample_count **at = range.start; at < range.end; at++)
        sum += (*at)->kind == kind ? (*at)->count : 0;
    return sum;
}

static bool same_place(const struct sample_frame *left, const struct sample_frame *right)
{
    return left->offset == right->offset && left->discriminator == right->discriminator;
}

/* Takes from the front of *rest the counts at the same place of the function at this level, and in the same
 * function inlined there, or like the first in none. */
static struct range take_group(struct range *rest, unsigned level)
{
    const struct sample_count *first = *rest->start;
    struct range group = {rest->start, rest->start};

    while (group.end < rest->end && same_place(&(*group.end)->frames[level], &first->frames[level]) &&
           ((*group.end)->depth == level + 1
                ? first->depth == level + 1
                : first->depth > level + 1 &&
                      (*group.end)->frames[level + 1].function == first->frames[level + 1].function))
        group.end++;
    rest->start = group.end;
    return group;
}

static void write_place(FILE *stream, const struct sample_frame *frame, unsigned level)
{
    fprintf(stream, "%*s%u", (int)level + 1, "", frame->offset);
    if (frame->discriminator)
        fprintf(stream, ".%u", frame->discriminator);
    fputs(": ", stream);
}

static void write_line(FILE *stream, struct range line, unsigned level)
{
    if ((*(line.end - 1))->kind == SAMPLE_ENTRIES)
        return;
    write_place(stream, &(*line.start)->frames[level], level);
    fprintf(stream, "%" PRIu64, sum_of(line, SAMPLE_LINE));
    for (struct sample_count **at = line.start; at < line.end; at++)
        if ((*at)->kind == SAMPLE_CALLS)
            fprintf(stream, " %s:%" PRId64, (*at)->callee, (*at)->count);
    fputc('\n', stream);
}

static void write_body(FILE *stream, struct range body, unsigned level)
{
    while (body.start < body.end) {
        const struct range group = take_group(&body, level);
        const struct sample_count *first = *group.start;

        if (first->depth == level + 1) {
            write_line(stream, group, level);
        } else {
            write_place(stream, &first->frames[level], level);
            fprintf(stream, "%s:%" PRIu64 "\n", first->frames[level + 1].function,
                    sum_of(group, SAMPLE_LINE));
            write_body(stream, group, level + 1);
        }
    }
}

void llvm_write_samples(const struct samples *samples, FILE *stream)
{
    g_autoptr(Samples) named = by_name_alone(samples);
    struct sample_count **counts = (struct sample_count **)named->counts->pdata;

    for (unsigned start = 0, end = 0; start < named->counts->len; start = end) {
        const char *function = counts[start]->frames[0].function;

        while (end < named->counts->len && counts[end]->frames[0].function == function)
            end++;

        const struct range body = {counts + start, counts + end};

        fprintf(stream, "%s:%" PRIu64 ":%" PRIu64 "\n", function, sum_of(body, SAMPLE_LINE),
                sum_of(body, SAMPLE_ENTRIES));
        write_body(stream, body, 0);
    }
}
