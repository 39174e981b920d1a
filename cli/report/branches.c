#include "cli/report/branches.h"

#include <stdint.h>

enum { DEEPEST_DRAWN = 48 };

GPtrArray *draw_branches(const GArray *depths, bool unicode)
{
    static const char *const pieces[2][4] = {{"  ", "| ", "`-", "|-"}, {"  ", "│ ", "└ ", "├ "}};
    GPtrArray *branches = g_ptr_array_new_full(depths->len, g_free);
    uint64_t continuing = 0; /* a bit for each level that has a later row under the same parent */

    g_ptr_array_set_size(branches, (gint)depths->len);
    for (guint row = depths->len; row-- > 0;) {
        unsigned depth = g_array_index(depths, unsigned, row), drawn = MIN(depth, DEEPEST_DRAWN);
        GString *text = g_string_new(NULL);

        for (unsigned level = 1; level <= drawn; level++)
            g_string_append(text, pieces[unicode][2 * (level == depth) + (continuing >> level & 1)]);
        if (depth > drawn)
            g_string_append_printf(text, "[%u] ", depth);
        else
            continuing = (continuing & ((UINT64_C(1) << depth) - 1)) | UINT64_C(1) << depth;
        branches->pdata[row] = g_string_free(text, FALSE);
    }
    return branches;
}
