#include "table/csv.h"

#include "base/files.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { CSV_LIMIT_BYTES = 1 << 30, MAX_COLUMNS = 4096 };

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

typedef struct {
    const char *path;
    const char *required;
    Table *table;
    GPtrArray *cells;  /* of the row being read */
    unsigned row_line; /* where it starts; 0 between rows */
    GError *error;
} Reader;

static void end_cell(void *text, size_t length, void *data)
{
    Reader *reader = data;
    char *cell = g_strndup(length ? text : "", length);
    if (cell[0] == '\'' && needs_guard(cell))
        memmove(cell, cell + 1, length);
    g_ptr_array_add(reader->cells, cell);
}

static bool take_header(Reader *reader)
{
    if (reader->cells->len > MAX_COLUMNS)
        return fail_at(&reader->error, reader->path, reader->row_line,
                       "more than %d columns; check that this is the right file", MAX_COLUMNS);
    for (unsigned i = 0; i < reader->cells->len; i++) {
        const char *name = reader->cells->pdata[i];
        if (table_has_column(reader->table, name))
            return fail_at(&reader->error, reader->path, reader->row_line, "two columns are called '%s'; remove one",
                           name);
        table_add_column(reader->table, name);
    }
    g_auto(GStrv) required = g_strsplit(reader->required ? reader->required : "", ",", -1);
    for (GStrv name = required; *name; name++)
        if (!table_has_column(reader->table, *name))
            return fail_at(&reader->error, reader->path, reader->row_line,
                           "no column '%s'; the first row must name these, separated by commas: %s", *name,
                           reader->required);
    return true;
}

static void take_row(Reader *reader)
{
    size_t columns = table_column_count(reader->table);
    if (reader->cells->len != columns) {
        fail_at(&reader->error, reader->path, reader->row_line,
                "%u cells where the first row has %zu; complete or remove the row, and quote cells that hold commas",
                reader->cells->len, columns);
        return;
    }
    table_add_row(reader->table);
    table_set_line(reader->table, reader->row_line);
    for (size_t i = 0; i < columns; i++)
        table_set_text(reader->table, table_column_name(reader->table, i), reader->cells->pdata[i]);
}

/* A spreadsheet saves a blank line as nothing but commas. */
static bool is_spacer(const GPtrArray *cells)
{
    for (unsigned i = 0; i < cells->len; i++)
        if (*(const char *)cells->pdata[i])
            return false;
    return cells->len > 1;
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    Reader *reader = data;
    if (reader->error)
        return;
    if (table_column_count(reader->table) == 0)
        take_header(reader);
    else if (!is_spacer(reader->cells))
        take_row(reader);
    g_ptr_array_set_size(reader->cells, 0);
    reader->row_line = 0;
}

/* libcsv does not count lines, so it gets one at a time. */
static void read_rows(Reader *reader, const char *text, const char *end)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool is_well_quoted = true;
    for (unsigned line = 1; text < end && is_well_quoted && !reader->error; line++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline + 1 : end) - text);
        if (reader->cells->len == 0 && parser.entry_pos == 0)
            reader->row_line = line;
        is_well_quoted = csv_parse(&parser, text, length, end_cell, end_row, reader) == length;
        text += length;
    }
    is_well_quoted = is_well_quoted && csv_fini(&parser, end_cell, end_row, reader) == 0;
    csv_free(&parser);
    if (!is_well_quoted && !reader->error)
        fail_at(&reader->error, reader->path, reader->row_line,
                "a stray or unclosed quote; put the cell in double quotes and double those inside it");
}

Table *table_parse(const char *path, const char *text, size_t bytes, const char *required, GError **error)
{
    g_autoptr(Table) table = table_new("");
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {.path = path, .required = required, .table = table, .cells = cells};
    bool has_mark = bytes >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0;
    read_rows(&reader, has_mark ? text + 3 : text, text + bytes);
    if (!reader.error && table_column_count(table) == 0)
        fail_at(&reader.error, path, 1, "the file is empty; its first row must name the columns");
    if (!reader.error)
        return g_steal_pointer(&table);
    g_propagate_error(error, reader.error);
    return NULL;
}

Table *table_read(const char *path, const char *required, GError **error)
{
    g_autofree char *text = file_read_text(path, CSV_LIMIT_BYTES, error);
    return text ? table_parse(path, text, strlen(text), required, error) : NULL;
}

bool table_check_numbers(const Table *table, const char *path, const char *columns, GError **error)
{
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    for (size_t row = 0; row < table_row_count(table); row++)
        for (GStrv name = names; *name; name++)
            if (*table_text(table, row, *name) && isnan(table_number(table, row, *name)))
                return fail_at(error, path, table_line(table, row),
                               "%s is '%.40s'; write a number with a decimal point, or leave the cell empty", *name,
                               table_text(table, row, *name));
    return true;
}
