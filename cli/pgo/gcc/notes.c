#include "cli/pgo/gcc/notes.h"

#include <string.h>

enum { ARC_ON_TREE = 1, ARC_FAKE = 2 };

struct reader {
    const struct source *source;
    struct pgo_unit *unit;
    struct routine *routine; /* the one that the next records describe */
    const char *file;
    unsigned first_line, last_line;
    size_t blocks_left; /* a bound from the file's size, so that a wrong count cannot exhaust memory */
};

const char *notes_routine_name(const char *symbol)
{
    static const char *const named_after_file[] = {"_GLOBAL__sub_I_", "_GLOBAL__sub_D_"};

    for (size_t i = 0; i < G_N_ELEMENTS(named_after_file); i++)
        if (g_str_has_prefix(symbol, named_after_file[i]))
            return named_after_file[i];
    return symbol + (*symbol == '*');
}

static bool read_function(struct reader *reader, struct cursor *body)
{
    uint32_t ident = gcov_word(body), line_checksum = gcov_word(body), graph_checksum = gcov_word(body);
    struct routine *routine = unit_add_routine(reader->unit, notes_routine_name(gcov_string(body)));

    routine->ident = ident;
    routine->line_checksum = line_checksum;
    routine->graph_checksum = graph_checksum;
    gcov_word(body); /* whether it is artificial */
    reader->routine = routine;
    reader->file = gcov_string(body);
    reader->first_line = gcov_word(body);
    gcov_word(body); /* the first column */
    reader->last_line = gcov_word(body);
    routine->content = source_hash(reader->source, reader->file, reader->first_line, reader->last_line);
    return *routine->name != '\0';
}

static bool read_blocks(struct reader *reader, struct cursor *body)
{
    struct graph *graph = &reader->routine->graph;
    uint32_t count = gcov_word(body);

    if (graph->block_count > 0 || count < GRAPH_FIRST_BLOCK || count > reader->blocks_left)
        return false;
    reader->blocks_left -= count;
    while (graph->block_count < count)
        graph_add_block(graph, 0, 0);
    return true;
}

static bool read_arcs(struct graph *graph, struct cursor *body)
{
    uint32_t from = gcov_word(body);

    if (from >= graph->block_count || (graph->arc_count > 0 && from < graph->arcs[graph->arc_count - 1].from))
        return false;
    while (gcov_has_more(body)) {
        uint32_t to = gcov_word(body), flags = gcov_word(body);

        if (to >= graph->block_count || to == GRAPH_ENTRY || from == GRAPH_EXIT)
            return false;
        graph_add_arc(graph,
                      (struct arc){from, to, .fake = flags & ARC_FAKE, .counted = !(flags & ARC_ON_TREE)});
    }
    return true;
}

static void add_line(struct reader *reader, struct block *block, const char *file, unsigned line)
{
    uint64_t hash = source_hash(reader->source, file, line, line);

    block->last_line = hash_shorten(hash);
    block->text = hash_shorten(hash_append(block->text, hash));
    if (line < reader->first_line || line > reader->last_line || strcmp(file, reader->file) != 0)
        reader->routine->inlined = hash_shorten(hash_append(reader->routine->inlined, hash));
}

/* A list of line numbers, in which 0 announces a file's name; an empty name ends it. */
static bool read_lines(struct reader *reader, struct cursor *body)
{
    struct graph *graph = &reader->routine->graph;
    uint32_t block = gcov_word(body);
    const char *file = reader->file;

    if (block >= graph->block_count)
        return false;
    while (gcov_has_more(body)) {
        uint32_t line = gcov_word(body);

        if (line == 0)
            file = gcov_string(body);
        else
            add_line(reader, &graph->blocks[block], file, line);
    }
    return true;
}

static bool read_record(struct reader *reader, struct record *record)
{
    switch (record->tag) {
    case TAG_FUNCTION:
        return read_function(reader, &record->body);
    case TAG_BLOCKS:
        return reader->routine && read_blocks(reader, &record->body);
    case TAG_ARCS:
        return reader->routine && read_arcs(&reader->routine->graph, &record->body);
    case TAG_LINES:
        return reader->routine && read_lines(reader, &record->body);
    default:
        return true;
    }
}

static bool read_records(struct reader *reader, struct cursor *file)
{
    gcov_string(file); /* the working directory */
    gcov_word(file);   /* whether the language has unexecuted blocks */
    for (struct record record; gcov_has_more(file);)
        if (!gcov_next_record(file, &record) || !read_record(reader, &record) || record.body.broken)
            return false;
    FOR_EACH (struct routine, routine, reader->unit->routines)
        if (routine->graph.block_count == 0)
            return false;
    return !file->broken;
}

struct pgo_unit *notes_parse(const char *path, GBytes *bytes, const struct source *source,
                             struct gcov_header *header, GError **error)
{
    g_autoptr(PgoUnit) unit = unit_new();
    struct reader reader = {source, unit, .blocks_left = g_bytes_get_size(bytes)};
    struct cursor file;

    if (!gcov_open(&file, path, bytes, MAGIC_NOTES, error))
        return NULL;
    if (!read_records(&reader, &file)) {
        fail(error, "%s is cut short or damaged\n  Build and train again.", path);
        return NULL;
    }
    *header = file.header;
    return g_steal_pointer(&unit);
}
