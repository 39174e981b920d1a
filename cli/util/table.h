/* Rows that are filled once and written as aligned text, CSV or JSON:
 *
 *     static const struct column columns[] = {{"self_ns", "Self", UNIT_NS, 0}, ...};
 *     g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
 *     TABLE_ROW(table, cell_if(timed, cell_number(self_ns)), ...);
 *
 * Text leaves out a column in which every cell is null. */
#ifndef CLI_UTIL_TABLE_H
#define CLI_UTIL_TABLE_H

#include "cli/util/json.h"
#include "cli/util/terminal.h"

#include <glib.h>

/* How text shows a cell. CSV and JSON hold the plain value. */
enum unit {
    UNIT_TEXT,
    UNIT_NUMBER,  /* an id or a line number, without separators; or a real */
    UNIT_COUNT,   /* cell_number */
    UNIT_NS,      /* cell_number */
    UNIT_BYTES,   /* cell_number */
    UNIT_PERCENT, /* cell_real */
    UNIT_BAR,     /* cell_real: a percentage, drawn */
};

struct column {
    const char *key;     /* in CSV and JSON; NULL for a column that only text has */
    const char *heading; /* in text; NULL for a column that text lacks */
    enum unit unit;
    unsigned spare_rank; /* a narrow terminal drops the columns with the highest rank first, and never 0 */
};

struct cell {
    enum { CELL_NULL, CELL_TEXT, CELL_NUMBER, CELL_REAL, CELL_FLAG } kind;
    enum style style;
    union {
        const char *text; /* any bytes; the table copies them */
        uint64_t number;
        double real;
    };
    /* In text only, and dim. Copied too. */
    const char *before;      /* a mark, or a tree's branches */
    const char *after;       /* a remark */
    const char *brief_after; /* replaces it where room is short */
};

struct cell cell_null(void);
struct cell cell_text(const char *text); /* NULL gives a null cell */
struct cell cell_number(uint64_t number);
struct cell cell_real(double real);
struct cell cell_flag(bool flag);
struct cell cell_if(bool known, struct cell cell);
struct cell cell_styled(enum style style, struct cell cell);
struct cell cell_between(const char *before, struct cell cell, const char *after);

void cell_write_csv(const struct cell *cell, FILE *stream);
void cell_write_json(const struct cell *cell, struct json *json, const char *key);

typedef struct table {
    const struct column *columns;
    size_t column_count, row_count;
    GArray *cells;
    GStringChunk *strings;
} Table;

/* columns must outlive the table. */
struct table *table_new(const struct column *columns, size_t column_count);
void table_free(struct table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* A row takes one cell for each column. */
void table_add_row(struct table *table, const struct cell *cells, size_t cell_count);
#define TABLE_ROW(table, ...) \
    table_add_row(table, (struct cell[]){__VA_ARGS__}, G_N_ELEMENTS(((struct cell[]){__VA_ARGS__})))

const struct cell *table_cell(const struct table *table, size_t row, size_t column);

void table_write_text(const struct table *table, const struct terminal *terminal);
void table_write_csv(const struct table *table, FILE *stream);

/* An array with an object for each row. */
void table_write_json(const struct table *table, struct json *json, const char *key);

#endif
