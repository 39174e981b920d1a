#include "cli/pgo/source/source.h"

#include "cli/pgo/profile/counts.h"
#include "cli/pgo/source/constants.h"

#include <string.h>

/* Hashes are polynomials in this odd number, so those of lines join into that of their tokens. */
#define HASH_BASE 0x9e3779b97f4a7c15u

struct source {
    GHashTable *files; /* name to GArray of struct source_text; a file included twice has its lines twice */
};

uint64_t hash_append(uint64_t hash, uint64_t next)
{
    return hash * HASH_BASE + next;
}

uint32_t hash_shorten(uint64_t hash)
{
    return (uint32_t)(hash ^ hash >> 32) ?: hash != 0;
}

struct source *source_new(void)
{
    struct source *source = g_new0(struct source, 1);

    source->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return source;
}

void source_free(struct source *source)
{
    g_hash_table_unref(source->files);
    g_free(source);
}

static GArray *lines_of(struct source *source, const char *file)
{
    GArray *lines = g_hash_table_lookup(source->files, file);

    if (!lines) {
        lines = g_array_new(false, false, sizeof(struct source_text));
        g_hash_table_insert(source->files, g_strdup(file), lines);
    }
    return lines;
}

static bool next_on_line(struct scanner *scanner, struct token *token)
{
    struct scanner ahead = *scanner;

    if (!scanner_next(&ahead, token) || token->starts_line)
        return false;
    *scanner = ahead;
    return true;
}

/* After a # that starts a line: if a line marker follows, obeys it. */
static bool follow_marker(struct source *source, struct scanner *scanner, GArray **lines)
{
    struct scanner ahead = *scanner;
    struct token number, word;

    if (!next_on_line(&ahead, &number) || (token_is(&number, "line") && !next_on_line(&ahead, &number)) ||
        !g_ascii_isdigit(*number.text))
        return false;
    while (next_on_line(&ahead, &word)) {
        if (word.length >= 2 && *word.text == '"' && word.text[word.length - 1] == '"') {
            g_autofree char *escaped = g_strndup(word.text + 1, word.length - 2);
            g_autofree char *file = g_strcompress(escaped);

            *lines = lines_of(source, file);
        }
    }
    *scanner = ahead;
    scanner->line = (unsigned)g_ascii_strtoull(number.text, NULL, 10) - 1;
    return true;
}

/* Counts the braces outside directives. Each branch of an #if starts from the same depth. */
struct nesting {
    int depth;
    GArray *at_conditions;
    bool in_directive, after_hash;
};

static void follow_condition(struct nesting *nesting, const struct token *directive)
{
    GArray *stack = nesting->at_conditions;

    if (strncmp(directive->text, "if", 2) == 0)
        g_array_append_val(stack, nesting->depth);
    else if (stack->len > 0 && strncmp(directive->text, "el", 2) == 0)
        nesting->depth = g_array_index(stack, int, stack->len - 1);
    else if (stack->len > 0 && token_is(directive, "endif"))
        g_array_set_size(stack, stack->len - 1);
}

/* Returns whether the token is a brace that counts. */
static bool follow_nesting(struct nesting *nesting, const struct token *token)
{
    if (nesting->after_hash && !token->starts_line)
        follow_condition(nesting, token);
    nesting->after_hash = token->starts_line && *token->text == '#';
    if (token->starts_line)
        nesting->in_directive = nesting->after_hash;

    const int change = nesting->in_directive ? 0 : (*token->text == '{') - (*token->text == '}');

    nesting->depth += change;
    return change != 0;
}

static void add_token(GArray *lines, struct nesting *nesting, const struct token *token, uint64_t hash)
{
    if (lines->len == 0 || g_array_index(lines, struct source_text, lines->len - 1).line != token->line)
        g_array_append_vals(
            lines, &(struct source_text){.line = token->line, .outer_depth = nesting->depth, .shift = 1}, 1);

    struct source_text *text = &g_array_index(lines, struct source_text, lines->len - 1);

    text->hash = hash_append(text->hash, hash);
    text->shift *= HASH_BASE;
    text->has_brace |= follow_nesting(nesting, token);
    text->depth = nesting->depth;
}

static int compare_lines(const void *left, const void *right)
{
    return ORDER(((const struct source_text *)left)->line, ((const struct source_text *)right)->line);
}

static void sort_lines(G_GNUC_UNUSED void *file, void *lines, G_GNUC_UNUSED void *unused)
{
    g_array_sort(lines, compare_lines);
}

void source_add(struct source *source, const char *file, const char *text)
{
    g_autoptr(Constants) constants = constants_new();
    g_autoptr(GArray) at_conditions = g_array_new(false, false, sizeof(int));
    struct nesting nesting = {.at_conditions = at_conditions};
    struct scanner scanner = {.at = text, .line = 1};
    GArray *lines = lines_of(source, file);

    for (struct token token; scanner_next(&scanner, &token);)
        if (!(token.starts_line && *token.text == '#' && follow_marker(source, &scanner, &lines)))
            add_token(lines, &nesting, &token, constants_hash_token(constants, &token));
    g_hash_table_foreach(source->files, sort_lines, NULL);
}

bool source_has_file(const struct source *source, const char *file)
{
    return g_hash_table_contains(source->files, file);
}

static unsigned count_lines_before(const GArray *lines, uint64_t line)
{
    unsigned low = 0, high = lines->len;

    while (low < high) {
        unsigned middle = low + (high - low) / 2;

        if (g_array_index(lines, struct source_text, middle).line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct source_text *source_lines(const struct source *source, const char *file, unsigned first,
                                       unsigned last, unsigned *count)
{
    const GArray *lines = g_hash_table_lookup(source->files, file);

    *count = 0;
    if (!lines || lines->len == 0 || first > last)
        return NULL;

    unsigned start = count_lines_before(lines, first);

    *count = count_lines_before(lines, (uint64_t)last + 1) - start;
    return &g_array_index(lines, struct source_text, start);
}

uint64_t source_hash(const struct source *source, const char *file, unsigned first, unsigned last)
{
    unsigned count;
    const struct source_text *lines = source_lines(source, file, first, last, &count);
    uint64_t hash = 0;

    for (unsigned i = 0; i < count; i++)
        hash = hash * lines[i].shift + lines[i].hash;
    return hash;
}

const struct source_text *source_function(const struct source *source, const char *file, unsigned first,
                                          unsigned last, unsigned *count)
{
    const struct source_text *lines = source_lines(source, file, first, last, count);

    for (unsigned i = 0; i < *count; i++)
        if (lines[i].has_brace && lines[i].depth <= lines[0].outer_depth)
            *count = i + 1;
    return lines;
}
