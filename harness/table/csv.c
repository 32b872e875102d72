#include "table/csv.h"

#include "base/files.h"
#include "table/cells.h"

#include <csv.h>
#include <math.h>
#include <string.h>

/* Leading apostrophes are looked past, so that text which already starts like a guarded formula comes back whole. */
static bool needs_guard(const char *text)
{
    const char *start = text + strspn(text, "' ");
    if (!*start || !strchr("=+-@\t\r", *start))
        return false;
    char *end;
    bool is_number = isfinite(g_ascii_strtod(start, &end)) && end != start && !*end;
    return !is_number;
}

static void append_cell(GString *csv, const char *text, size_t column, size_t columns)
{
    g_autofree char *cell = g_strconcat(needs_guard(text) ? "'" : "", text, NULL);
    size_t length = strlen(cell);
    /* Reading skips blank lines and the spaces round a cell. */
    bool would_vanish = length ? g_ascii_isspace(cell[0]) || g_ascii_isspace(cell[length - 1]) : columns == 1;
    if (would_vanish || strpbrk(cell, ",;\"\t\r\n")) {
        size_t start = csv->len, quoted = csv_write(NULL, 0, cell, length);
        g_string_set_size(csv, start + quoted);
        csv_write(csv->str + start, quoted, cell, length);
    } else {
        g_string_append(csv, cell);
    }
    g_string_append_c(csv, column + 1 < columns ? ',' : '\n');
}

void table_append_csv_header(const Table *table, GString *csv)
{
    for (size_t i = 0; i < table_column_count(table); i++)
        append_cell(csv, table_column_name(table, i), i, table_column_count(table));
}

void table_append_csv_row(const Table *table, size_t row, GString *csv)
{
    for (size_t i = 0; i < table_column_count(table); i++)
        append_cell(csv, table_text(table, row, table_column_name(table, i)), i, table_column_count(table));
}

char *table_to_csv(const Table *table)
{
    GString *csv = g_string_new(NULL);
    table_append_csv_header(table, csv);
    for (size_t row = 0; row < table_row_count(table); row++)
        table_append_csv_row(table, row, csv);
    return g_string_free(csv, false);
}

bool table_write(const Table *table, const char *path, GError **error)
{
    g_autofree char *csv = table_to_csv(table);
    return file_write(path, csv, -1, error);
}

bool table_update(const Table *table, const char *path, GError **error)
{
    g_autofree char *csv = table_to_csv(table);
    return file_update(path, csv, strlen(csv), error);
}

void cell_unguard(char *cell)
{
    if (cell[0] == '\'' && needs_guard(cell))
        memmove(cell, cell + 1, strlen(cell));
}
