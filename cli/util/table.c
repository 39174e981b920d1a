#include "cli/util/table.h"

#include "cli/util/text.h"

#include <inttypes.h>
#include <math.h>

struct cell cell_null(void)
{
    return (struct cell){.kind = CELL_NULL};
}

struct cell cell_text(const char *text)
{
    return cell_if(text != NULL, (struct cell){.kind = CELL_TEXT, .text = text});
}

struct cell cell_number(uint64_t number)
{
    return (struct cell){.kind = CELL_NUMBER, .number = number};
}

struct cell cell_real(double real)
{
    return cell_if(isfinite(real), (struct cell){.kind = CELL_REAL, .real = real});
}

struct cell cell_flag(bool flag)
{
    return (struct cell){.kind = CELL_FLAG, .number = flag};
}

struct cell cell_if(bool known, struct cell cell)
{
    return known ? cell : cell_null();
}

struct cell cell_styled(enum style style, struct cell cell)
{
    cell.style = style;
    return cell;
}

struct cell cell_between(const char *before, struct cell cell, const char *after)
{
    cell.before = before;
    cell.after = after;
    return cell;
}

struct table *table_new(const struct column *columns, size_t column_count)
{
    struct table *table = g_new(struct table, 1);

    *table = (struct table){columns, column_count, 0, g_array_new(FALSE, FALSE, sizeof(struct cell)),
                            g_string_chunk_new(1 << 16)};
    return table;
}

void table_free(struct table *table)
{
    g_array_unref(table->cells);
    g_string_chunk_free(table->strings);
    g_free(table);
}

static const char *keep(struct table *table, const char *text)
{
    return text && *text ? g_string_chunk_insert(table->strings, text) : "";
}

void table_add_row(struct table *table, const struct cell *cells, size_t cell_count)
{
    g_assert(cell_count == table->column_count);
    g_array_append_vals(table->cells, cells, cell_count);
    for (size_t i = table->cells->len - cell_count; i < table->cells->len; i++) {
        struct cell *cell = &g_array_index(table->cells, struct cell, i);

        if (cell->kind == CELL_TEXT)
            cell->text = keep(table, cell->text);
        cell->before = keep(table, cell->before);
        cell->after = keep(table, cell->after);
        cell->brief_after = keep(table, cell->brief_after);
    }
    table->row_count++;
}

const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
    return &g_array_index(table->cells, struct cell, row * table->column_count + column);
}

void cell_write_csv(const struct cell *cell, FILE *stream)
{
    if (cell->kind == CELL_TEXT)
        text_write_csv(stream, cell->text);
    else if (cell->kind == CELL_NUMBER)
        fprintf(stream, "%" PRIu64, cell->number);
    else if (cell->kind == CELL_REAL)
        fprintf(stream, "%.6g", cell->real);
    else if (cell->kind == CELL_FLAG)
        fputs(cell->number ? "true" : "false", stream);
}

void table_write_csv(const struct table *table, FILE *stream)
{
    for (size_t line = 0; line <= table->row_count; line++) {
        const char *separator = "";

        for (size_t column = 0; column < table->column_count; column++) {
            if (!table->columns[column].key)
                continue;
            fputs(separator, stream);
            separator = ",";
            if (line == 0)
                fputs(table->columns[column].key, stream);
            else
                cell_write_csv(table_cell(table, line - 1, column), stream);
        }
        putc('\n', stream);
    }
}

void cell_write_json(const struct cell *cell, struct json *json, const char *key)
{
    if (cell->kind == CELL_TEXT)
        json_string(json, key, cell->text);
    else if (cell->kind == CELL_NUMBER)
        json_uint(json, key, cell->number);
    else if (cell->kind == CELL_REAL)
        json_real(json, key, cell->real);
    else if (cell->kind == CELL_FLAG)
        json_bool(json, key, cell->number);
    else
        json_null(json, key);
}

void table_write_json(const struct table *table, struct json *json, const char *key)
{
    json_begin_array(json, key);
    for (size_t row = 0; row < table->row_count; row++) {
        json_begin_object(json, NULL);
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].key)
                cell_write_json(table_cell(table, row, column), json, table->columns[column].key);
        json_end_object(json);
    }
    json_end_array(json);
}
