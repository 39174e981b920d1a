/* Lays a table out for people. */
#include "cli/util/abbreviate.h"
#include "cli/util/table.h"
#include "cli/util/text.h"
#include "cli/util/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { GAP = 2, BAR_WIDTH = 10, WIDEST_PADDING = 80 };
enum { NARROWEST_TEXT = 12, READABLE_TEXT = 32, COMFORTABLE_TEXT = 40 };

/* A cell as three pieces of safe text. */
typedef struct {
    char *before, *value, *after;
} Pieces;

static void clear_pieces(Pieces *pieces)
{
    g_free(pieces->before);
    g_free(pieces->value);
    g_free(pieces->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pieces, clear_pieces)

static char *draw_bar(double percent, bool unicode)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    GString *bar = g_string_new(NULL);

    for (long left = lround(CLAMP(percent, 0, 100) / 100 * BAR_WIDTH * 8); left > 0; left -= 8)
        g_string_append(bar, unicode ? eighths[MIN(left, 8)] : left >= 4 ? "#" : "");
    return g_string_free(bar, FALSE);
}

static char *show_value(const struct cell *cell, enum unit unit, bool unicode)
{
    if (cell->kind == CELL_NULL)
        return g_strdup("");
    if (cell->kind == CELL_TEXT)
        return text_for_terminal(cell->text);
    if (cell->kind == CELL_FLAG)
        return g_strdup(cell->number ? "yes" : "");
    if (cell->kind == CELL_REAL && unit == UNIT_BAR)
        return draw_bar(cell->real, unicode);
    if (cell->kind == CELL_REAL)
        return g_strdup((unit == UNIT_PERCENT ? format_percent : format_real)(cell->real).text);
    if (unit == UNIT_NS)
        return g_strconcat(format_ns(cell->number).text, cell->number >= 999500000 ? " " : "", NULL);
    if (unit == UNIT_COUNT || unit == UNIT_BYTES)
        return g_strdup((unit == UNIT_COUNT ? format_count : format_bytes)(cell->number).text);
    return g_strdup_printf("%" PRIu64, cell->number);
}

static Pieces show(const struct cell *cell, enum unit unit, bool unicode)
{
    bool null = cell->kind == CELL_NULL;

    return (Pieces){text_for_terminal(null ? "" : cell->before), show_value(cell, unit, unicode),
                    text_for_terminal(null ? "" : cell->after)};
}

static size_t pieces_width(const Pieces *pieces)
{
    return text_width(pieces->before) + text_width(pieces->value) + text_width(pieces->after);
}

/* 0 for a column with nothing to show. */
static size_t natural_width(const struct table *table, size_t index, bool unicode)
{
    const struct column *column = &table->columns[index];
    size_t width = 0;

    for (size_t row = 0; column->heading && row < table->row_count; row++) {
        g_auto(Pieces) pieces = show(table_cell(table, row, index), column->unit, unicode);

        width = MAX(width, pieces_width(&pieces));
    }
    return width ? MAX(width, text_width(column->heading)) : 0;
}

static size_t line_width(const struct table *table, const size_t *widths, size_t text_limit)
{
    size_t total = 0;

    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            total += (total ? GAP : 0) +
                     (table->columns[i].unit == UNIT_TEXT ? MIN(widths[i], text_limit) : widths[i]);
    return total;
}

static void drop_spare_columns(const struct table *table, size_t *widths, size_t screen_width)
{
    unsigned rank = 0;

    for (size_t i = 0; i < table->column_count; i++)
        rank = MAX(rank, table->columns[i].spare_rank);
    for (; rank && line_width(table, widths, rank > 1 ? COMFORTABLE_TEXT : READABLE_TEXT) > screen_width;
         rank--)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].spare_rank == rank)
                widths[i] = 0;
}

static void fit_columns(const struct table *table, size_t *widths, size_t screen_width)
{
    size_t text_limit = screen_width;

    drop_spare_columns(table, widths, screen_width);
    while (text_limit > NARROWEST_TEXT && line_width(table, widths, text_limit) > screen_width)
        text_limit--;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].unit == UNIT_TEXT)
            widths[i] = MIN(widths[i], text_limit);
}

static void replace_piece(char **piece, char *replacement)
{
    g_free(*piece);
    *piece = replacement;
}

static size_t room_for(const char *piece, const Pieces *pieces, size_t width)
{
    return width - MIN(width, pieces_width(pieces) - text_width(piece));
}

/* A remark gives way to the value, unless the value is long anyway. The branches go last. */
static void fit_pieces(Pieces *pieces, size_t width, const char *brief_after)
{
    if (pieces_width(pieces) <= width)
        return;
    if (brief_after && *brief_after)
        replace_piece(&pieces->after, text_for_terminal(brief_after));
    if (room_for(pieces->value, pieces, width) < MIN(text_width(pieces->value), READABLE_TEXT))
        *pieces->after = '\0';
    replace_piece(&pieces->value,
                  abbreviate(pieces->value, MAX(room_for(pieces->value, pieces, width), width / 2)));
    if (pieces_width(pieces) > width)
        replace_piece(&pieces->before, text_shorten(pieces->before, room_for(pieces->before, pieces, width)));
}

/* Padding is owed until something follows it, so that no line ends in spaces. */
static void write_cell(const struct terminal *terminal, const struct cell *cell, enum unit unit, size_t width,
                       size_t *owed_spaces)
{
    g_auto(Pieces) pieces = show(cell, unit, terminal->unicode);
    bool left_aligned = unit == UNIT_TEXT || unit == UNIT_BAR;

    if (terminal->width)
        fit_pieces(&pieces, width, cell->brief_after);
    else
        width = MIN(width, WIDEST_PADDING);

    size_t used = pieces_width(&pieces), padding = width - MIN(width, used);

    *owed_spaces += left_aligned ? 0 : padding;
    if (used) {
        fprintf(terminal->stream, "%*s", (int)*owed_spaces, "");
        terminal_write(terminal, STYLE_DIM, pieces.before);
        terminal_write(terminal, cell->style, pieces.value);
        terminal_write(terminal, STYLE_DIM, pieces.after);
        *owed_spaces = 0;
    }
    *owed_spaces += GAP + (left_aligned ? padding : 0);
}

void table_write_text(const struct table *table, const struct terminal *terminal)
{
    g_autofree size_t *widths = g_new0(size_t, table->column_count);

    for (size_t i = 0; i < table->column_count; i++)
        widths[i] = natural_width(table, i, terminal->unicode);
    if (terminal->width)
        fit_columns(table, widths, terminal->width);
    for (size_t line = 0; table->row_count && line <= table->row_count; line++) {
        size_t owed_spaces = 0;

        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];
            struct cell heading = cell_styled(STYLE_BOLD, cell_between("", cell_text(column->heading), ""));

            if (widths[i])
                write_cell(terminal, line ? table_cell(table, line - 1, i) : &heading, column->unit,
                           widths[i], &owed_spaces);
        }
        putc('\n', terminal->stream);
    }
}
