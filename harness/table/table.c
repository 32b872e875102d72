#include "table/table.h"

#include <math.h>
#include <string.h>

typedef struct {
    char *name;
    GPtrArray *cells; /* text, or NULL if empty */
} Column;

struct Table {
    GArray *columns;     /* Column */
    GHashTable *by_name; /* a column's name to its cells */
    GArray *lines;       /* unsigned, one for each row */
};

static void column_clear(void *data)
{
    Column *column = data;
    g_free(column->name);
    g_ptr_array_unref(column->cells);
}

Table *table_new(const char *columns)
{
    Table *table = g_new(Table, 1);
    table->columns = g_array_new(false, false, sizeof(Column));
    g_array_set_clear_func(table->columns, column_clear);
    table->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    table->lines = g_array_new(false, true, sizeof(unsigned));
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    for (GStrv name = names; *name; name++)
        table_add_column(table, *name);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_hash_table_unref(table->by_name);
    g_array_unref(table->columns);
    g_array_unref(table->lines);
    g_free(table);
}

void table_add_column(Table *table, const char *name)
{
    if (table_has_column(table, name))
        return;
    Column column = {g_strdup(name), g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(column.cells, (int)table->lines->len);
    g_array_append_val(table->columns, column);
    g_hash_table_insert(table->by_name, column.name, column.cells);
}

bool table_has_column(const Table *table, const char *name)
{
    return g_hash_table_contains(table->by_name, name);
}

size_t table_column_count(const Table *table)
{
    return table->columns->len;
}

const char *table_column_name(const Table *table, size_t column)
{
    g_assert(column < table->columns->len);
    return g_array_index(table->columns, Column, column).name;
}

size_t table_row_count(const Table *table)
{
    return table->lines->len;
}

void table_add_row(Table *table)
{
    g_array_set_size(table->lines, table->lines->len + 1);
    for (unsigned i = 0; i < table->columns->len; i++)
        g_ptr_array_add(g_array_index(table->columns, Column, i).cells, NULL);
}

static void take_text(Table *table, const char *column, char *text)
{
    GPtrArray *cells = g_hash_table_lookup(table->by_name, column);
    g_assert(cells && cells->len > 0);
    g_free(cells->pdata[cells->len - 1]);
    cells->pdata[cells->len - 1] = text;
}

void table_set_text(Table *table, const char *column, const char *text)
{
    take_text(table, column, g_strdup(text));
}

void table_set_format(Table *table, const char *column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    take_text(table, column, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void table_set_number(Table *table, const char *column, double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && !isnan(value); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    table_set_text(table, column, text);
}

void table_set_integer(Table *table, const char *column, gint64 value)
{
    table_set_format(table, column, "%" G_GINT64_FORMAT, value);
}

void table_copy_row(Table *table, const Table *from, size_t row)
{
    table_add_row(table);
    for (size_t i = 0; i < table_column_count(table); i++) {
        const char *column = table_column_name(table, i);
        table_set_text(table, column, table_text(from, row, column));
    }
}

const char *table_text(const Table *table, size_t row, const char *column)
{
    g_assert(row < table->lines->len);
    const GPtrArray *cells = g_hash_table_lookup(table->by_name, column);
    return cells && cells->pdata[row] ? cells->pdata[row] : "";
}

double table_number(const Table *table, size_t row, const char *column)
{
    const char *text = table_text(table, row, column);
    char *end;
    double value = g_ascii_strtod(text, &end);
    return end == text || *end ? NAN : value;
}

void table_append_plain(const Table *table, size_t row, const char *column, GString *text)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const double value = table_number(table, row, column);
    g_string_append(text, isnan(value) ? table_text(table, row, column)
                                       : g_ascii_formatd(digits, sizeof digits, "%.15g", value + 0.0));
}

unsigned table_line(const Table *table, size_t row)
{
    g_assert(row < table->lines->len);
    return g_array_index(table->lines, unsigned, row);
}

void table_set_line(Table *table, unsigned line)
{
    g_assert(table->lines->len > 0);
    g_array_index(table->lines, unsigned, table->lines->len - 1) = line;
}
