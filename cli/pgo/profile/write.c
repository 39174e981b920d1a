#include "cli/pgo/profile/portable.h"

#include <inttypes.h>

static void write_name(FILE *stream, const char *before, const char *name)
{
    g_autofree char *escaped = g_uri_escape_string(name, PORTABLE_NAME_CHARACTERS, false);

    fprintf(stream, "%s%s", before, escaped);
}

static void write_block(FILE *stream, const struct graph *graph, unsigned block)
{
    fprintf(stream, "  block %u %" PRIx32 " %" PRIx32, block, graph->blocks[block].text,
            graph->blocks[block].last_line);
    FOR_EACH_ARC (arc, graph, block)
        fprintf(stream, " %s%u=%" PRId64, arc->fake ? "~" : "", arc->to, arc->count);
    fputc('\n', stream);
}

static void write_site(FILE *stream, const struct site *site)
{
    fprintf(stream, "  %s", site_layouts[site->kind].keyword);
    for (unsigned i = 0; i < site_layouts[site->kind].counters; i++)
        fprintf(stream, " %" PRId64, site->counters[i]);
    for (unsigned i = 0; i < site->values->len; i++) {
        const struct site_value *value = &g_array_index(site->values, struct site_value, i);

        if (value->target)
            write_name(stream, value->elsewhere ? " ^" : " ", value->target);
        else
            fprintf(stream, " %" PRId64, value->number);
        fprintf(stream, "=%" PRId64, value->count);
    }
    fputc('\n', stream);
}

static void write_unit(FILE *stream, const struct pgo_unit *unit)
{
    fprintf(stream, "unit %" PRId64 " %" PRId64 "\n", unit->runs, unit->peak);
    FOR_EACH (struct routine, routine, unit->routines) {
        write_name(stream, "function ", routine->name);
        fprintf(stream, " %016" PRIx64 " %" PRIx32 "\n", routine->content,
                routine->graph.block_count > 0 ? routine->inlined : 0);
        for (unsigned block = 0; block < routine->graph.block_count; block++)
            write_block(stream, &routine->graph, block);
        FOR_EACH (struct site, site, routine->sites)
            write_site(stream, site);
    }
}

static void write_listing(FILE *stream, const struct listing *listing)
{
    write_name(stream, "listing ", listing->function);
    fprintf(stream, " %" PRIx32, listing->hash);
    for (unsigned i = 0; i < listing->lines->len; i++) {
        const struct listed_line *line = &g_array_index(listing->lines, struct listed_line, i);

        fprintf(stream, " %u=%" PRIx32, line->offset, line->text);
    }
    fputc('\n', stream);
}

static void write_sample_count(FILE *stream, const struct sample_count *count)
{
    static const char *const keywords[] = {
        [SAMPLE_ENTRIES] = "entries", [SAMPLE_LINE] = "samples", [SAMPLE_CALLS] = "calls"};

    fprintf(stream, "%s %" PRId64, keywords[count->kind], count->count);
    if (count->kind == SAMPLE_CALLS)
        write_name(stream, " ", count->callee);
    for (const struct sample_frame *frame = count->frames; frame < count->frames + count->depth; frame++) {
        write_name(stream, " ", frame->function);
        fprintf(stream, " %" PRIx32 " %u.%u", frame->listing, frame->offset, frame->discriminator);
    }
    fputc('\n', stream);
}

void portable_write(const struct portable *portable, FILE *stream)
{
    fprintf(stream, PORTABLE_MAGIC " %d\n", PORTABLE_VERSION);
    FOR_EACH (struct pgo_unit, unit, portable->units)
        write_unit(stream, unit);
    FOR_EACH (struct listing, listing, portable->samples->listings)
        write_listing(stream, listing);
    FOR_EACH (struct sample_count, count, portable->samples->counts)
        write_sample_count(stream, count);
    fputs("end\n", stream);
}
