#include "cli/pgo/profile/portable.h"
#include "cli/pgo/profile/words.h"
#include "cli/util/error.h"

#include <string.h>

#define RESTORE "\n  Restore the file, or write it again with: limbtrace pgo save"

struct reader {
    const char *path;
    unsigned line;
    struct portable *portable;
    struct pgo_unit *unit;
    struct routine *routine;
    unsigned routine_line;
    bool started, ended;
};

static int64_t read_count(struct words *words)
{
    return words_integer(words, ' ', -GRAPH_MAX_COUNT, GRAPH_MAX_COUNT);
}

static void read_unit(struct reader *reader, struct words *words)
{
    g_ptr_array_add(reader->portable->units, reader->unit = unit_new());
    reader->unit->runs = words_integer(words, ' ', 1, GRAPH_MAX_COUNT);
    reader->unit->peak = words_integer(words, ' ', 0, GRAPH_MAX_COUNT);
}

static void read_function(struct reader *reader, struct words *words)
{
    if (!words_expect(words, reader->unit, "a 'unit' line before this one"))
        return;
    reader->routine = unit_add_routine(reader->unit, words_name(words, ' '));
    reader->routine->content = words_hash(words, UINT64_MAX);
    reader->routine->inlined = words_hash(words, UINT32_MAX);
    reader->routine_line = reader->line;
}

static void read_block(struct graph *graph, struct words *words)
{
    const unsigned block = graph->block_count;

    words_expect(words, words_integer(words, ' ', 0, INT32_MAX) == block, "the next block's number");

    const uint32_t text = words_hash(words, UINT32_MAX);

    graph_add_block(graph, text, words_hash(words, UINT32_MAX));
    while (block != GRAPH_EXIT && words_left(words)) {
        struct arc arc = {.from = block, .fake = words_take(words, '~')};

        arc.to = words_integer(words, '=', GRAPH_EXIT, INT32_MAX);
        arc.count = read_count(words);
        graph_add_arc(graph, arc);
    }
}

static void read_site(struct routine *routine, enum site_kind kind, struct words *words)
{
    const struct site *last = routine->sites->len ? routine->sites->pdata[routine->sites->len - 1] : NULL;
    struct site *site = routine_add_site(routine, kind);

    words_expect(words, !last || last->kind <= kind, "value profiles in the order of their kinds");
    for (unsigned i = 0; i < site_layouts[kind].counters; i++)
        site->counters[i] =
            kind == SITE_FIRST_RUN ? words_integer(words, ' ', 0, SITE_LAST_FIRST_RUN) : read_count(words);
    while (site_layouts[kind].has_values && site->values->len < SITE_MAX_VALUES && words_left(words)) {
        struct site_value value = {0};

        if (kind == SITE_CALL_TARGETS) {
            value.elsewhere = words_take(words, '^');
            value.target = words_name(words, '=');
        } else {
            value.number = words_integer(words, '=', INT64_MIN, INT64_MAX);
        }
        value.count = read_count(words);
        g_array_append_val(site->values, value);
    }
}

static void read_listing(struct reader *reader, struct words *words)
{
    const char *function = words_name(words, ' ');
    struct listing *listing =
        samples_add_listing(reader->portable->samples, function, words_hash(words, UINT32_MAX));

    for (unsigned least = 0; least <= SAMPLE_MAX_OFFSET && words_left(words);) {
        struct listed_line line = {.offset = words_integer(words, '=', least, SAMPLE_MAX_OFFSET)};

        line.text = words_hash(words, UINT32_MAX);
        g_array_append_val(listing->lines, line);
        least = line.offset + 1;
    }
}

static void read_sample_count(struct samples *samples, enum sample_kind kind, struct words *words)
{
    const int64_t count = words_integer(words, ' ', 0, GRAPH_MAX_COUNT);
    const char *callee = kind == SAMPLE_CALLS ? words_name(words, ' ') : NULL;
    struct sample_frame frames[SAMPLE_MAX_DEPTH];
    unsigned depth = 0;

    do {
        frames[depth].function = words_name(words, ' ');
        frames[depth].listing = words_hash(words, UINT32_MAX);
        frames[depth].offset = words_integer(words, '.', 0, SAMPLE_MAX_OFFSET);
        frames[depth].discriminator = words_integer(words, ' ', 0, UINT32_MAX);
    } while (++depth < SAMPLE_MAX_DEPTH && kind != SAMPLE_ENTRIES && words_left(words));
    samples_add(samples, kind, count, frames, depth)->callee = callee;
}

static void read_entries(struct reader *reader, struct words *words)
{
    read_sample_count(reader->portable->samples, SAMPLE_ENTRIES, words);
}

static void read_samples(struct reader *reader, struct words *words)
{
    read_sample_count(reader->portable->samples, SAMPLE_LINE, words);
}

static void read_calls(struct reader *reader, struct words *words)
{
    read_sample_count(reader->portable->samples, SAMPLE_CALLS, words);
}

static void read_end(struct reader *reader, G_GNUC_UNUSED struct words *words)
{
    reader->ended = true;
}

static const struct statement {
    const char *keyword;
    void (*read)(struct reader *reader, struct words *words);
} statements[] = {
    {"unit", read_unit},       {"function", read_function}, {"listing", read_listing},
    {"entries", read_entries}, {"samples", read_samples},   {"calls", read_calls},
    {"end", read_end},
};

/* Returns false for a keyword that is not part of a function. */
static bool read_function_part(struct routine *routine, const char *keyword, struct words *words)
{
    if (strcmp(keyword, "block") == 0) {
        read_block(&routine->graph, words);
        return true;
    }
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++) {
        if (strcmp(keyword, site_layouts[kind].keyword) == 0) {
            read_site(routine, kind, words);
            return true;
        }
    }
    return false;
}

static bool is_whole(const struct graph *graph)
{
    g_autofree uint64_t *surplus = g_new0(uint64_t, graph->block_count);

    for (const struct arc *arc = graph->arcs; arc && arc < graph->arcs + graph->arc_count; arc++) {
        if (arc->to >= graph->block_count)
            return false;
        surplus[arc->from] -= arc->count;
        surplus[arc->to] += arc->count;
    }
    for (unsigned block = GRAPH_FIRST_BLOCK; block < graph->block_count; block++)
        if (surplus[block] != 0 && graph->blocks[block].arc_count > 0)
            return false;
    return graph->block_count != 1;
}

static bool end_function(struct reader *reader, GError **error)
{
    const struct routine *routine = g_steal_pointer(&reader->routine);

    return !routine || is_whole(&routine->graph) ||
           fail(error, "%s:%u: the blocks of %s are incomplete, or their counts do not add up" RESTORE,
                reader->path, reader->routine_line, routine->name);
}

static bool read_header(struct reader *reader, const char *keyword, struct words *words, GError **error)
{
    if (strcmp(keyword, PORTABLE_MAGIC) != 0)
        return fail(
            error,
            "%s:%u: this is not a portable profile\n  Make one with: limbtrace pgo save -o FILE DIRECTORY",
            reader->path, reader->line);

    int64_t version = words_integer(words, ' ', 1, INT64_MAX);

    reader->started = true;
    return version == PORTABLE_VERSION ||
           fail(error,
                "%s:%u: the profile has version %" G_GINT64_FORMAT ", and this limbtrace reads version %d\n"
                "  Install a newer limbtrace, or save the profile with this one.",
                reader->path, reader->line, version, PORTABLE_VERSION);
}

static bool read_statement(struct reader *reader, const char *keyword, struct words *words, GError **error)
{
    if (!reader->started)
        return read_header(reader, keyword, words, error);
    if (!words_expect(words, !reader->ended, "nothing after 'end'") ||
        (reader->routine && read_function_part(reader->routine, keyword, words)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (strcmp(keyword, statements[i].keyword) == 0) {
            if (!end_function(reader, error))
                return false;
            statements[i].read(reader, words);
            return true;
        }
    }
    words_expect(words, false, "a keyword that can stand here");
    return true;
}

static bool is_conflict_marker(const char *word)
{
    return strchr("<|=>", *word) && strspn(word, (char[]){*word, '\0'}) >= strlen("<<<<<<<");
}

static bool cut_short(const struct reader *reader, GError **error)
{
    return fail(error, "%s:%u: the profile is cut short: it has no 'end' line" RESTORE, reader->path,
                reader->line);
}

static bool read_line(struct reader *reader, struct words words, bool is_last, GError **error)
{
    if (!words_left(&words) || *words.at == '#')
        return true;

    const char *keyword = words_text(&words, ' ');

    if (is_conflict_marker(keyword))
        return fail(error,
                    "%s:%u: the profile has a merge-conflict marker\n"
                    "  Keep one side whole, or add up both with: limbtrace pgo save -o FILE OURS THEIRS",
                    reader->path, reader->line);
    if (!read_statement(reader, keyword, &words, error))
        return false;
    if (words_expect(&words, !words_left(&words), "the end of the line") && !words.wrong)
        return true;
    if (is_last && !reader->ended)
        return cut_short(reader, error);
    return fail(error, "%s:%u: expected %s" RESTORE, reader->path, reader->line, words.wrong);
}

struct portable *portable_parse(const char *path, char *text, size_t length, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(Portable) portable = portable_new();
    struct reader reader = {.path = path, .portable = portable};
    char *at = text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0);

    do {
        char *end = memchr(at, '\n', text + length - at) ?: text + length;

        *end = '\0';
        reader.line++;
        if (memchr(at, '\0', end - at)) {
            fail(error, "%s:%u: this is not UTF-8 text, as a portable profile is" RESTORE, path, reader.line);
            return NULL;
        }
        if (!read_line(&reader, (struct words){.at = at}, end == text + length, error))
            return NULL;
        at = end + 1;
    } while (at < text + length);
    if (!reader.ended && !cut_short(&reader, error))
        return NULL;
    samples_normalise(portable->samples);
    return g_steal_pointer(&portable);
}

struct portable *portable_load(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize length;

    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        fail(error,
             "%s is a directory, not a portable profile\n  Make one with: limbtrace pgo save -o FILE %s",
             path, path);
    else if (g_file_get_contents(path, &text, &length, error))
        return portable_parse(path, text, length, error);
    return NULL;
}
