#include "cli/report/branches.h"

#include "cli/report/cells.h"

enum { DEEPEST_UNCHAINED = 6, DEEPEST_DRAWN = 48 };

enum piece { PIECE_BLANK, PIECE_THROUGH, PIECE_LAST, PIECE_FORK, PIECE_CHAIN, PIECES };

struct row {
    unsigned depth;
    unsigned column; /* 0 for a root */
    struct row *parent;
    bool has_elder, has_younger; /* siblings */
};

/* Returns the greatest depth. */
static unsigned link_rows(struct row *rows, const GArray *depths)
{
    unsigned deepest = 0;

    for (guint i = 0; i < depths->len; i++) {
        struct row *row = &rows[i], *above = i > 0 ? row - 1 : NULL;

        row->depth = g_array_index(depths, unsigned, i);
        for (; above && above->depth >= row->depth; above = above->parent)
            if (above->depth == row->depth)
                above->has_younger = row->has_elder = true;
        row->parent = above;
        deepest = MAX(deepest, row->depth);
    }
    return deepest;
}

static bool is_only_child(const struct row *row)
{
    return row->parent && !row->has_elder && !row->has_younger;
}

GPtrArray *draw_branches(struct report *report, const GArray *depths)
{
    static const char *const styles[2][PIECES] = {{"  ", "| ", "`-", "|-", "> "},
                                                  {"  ", "│ ", "└ ", "├ ", "↳ "}};
    const char *const *pieces = styles[report->terminal.unicode];
    struct row *rows = g_new0(struct row, depths->len + 1);
    bool chains = link_rows(rows, depths) > DEEPEST_UNCHAINED;
    bool continuing[DEEPEST_DRAWN + 1] = {false}; /* by column */
    GPtrArray *branches = g_ptr_array_new_full(depths->len, g_free);

    for (struct row *row = rows; row < rows + depths->len; row++) {
        bool chained = chains && is_only_child(row) && is_only_child(row->parent);
        GString *text = g_string_new(NULL);

        row->column = row->parent ? row->parent->column + !chained : 0;
        for (unsigned column = 1; column < row->column && column <= DEEPEST_DRAWN; column++)
            g_string_append(text, pieces[continuing[column] ? PIECE_THROUGH : PIECE_BLANK]);
        if (row->column > DEEPEST_DRAWN) {
            g_string_append_printf(text, "[%u] ", row->depth);
        } else if (row->column > 0) {
            g_string_append(text, pieces[chained ? PIECE_CHAIN : row->has_younger ? PIECE_FORK : PIECE_LAST]);
            continuing[row->column] = row->has_younger;
        }
        report->marks |= chained ? MARK_CHAIN : 0;
        g_ptr_array_add(branches, g_string_free(text, FALSE));
    }
    g_free(rows);
    return branches;
}
