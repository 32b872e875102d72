/* The reading side of csv.h. */
#include "base/files.h"
#include "table/cells.h"
#include "table/csv.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { CSV_LIMIT_BYTES = 1 << 30, MAX_COLUMNS = 4096, SAMPLE_LINES = 50, CHUNK_BYTES = 1 << 16 };

typedef struct {
    const char *path;
    char separator;
    bool is_plain;
    size_t usual_width; /* of the first lines */

    GStringChunk *texts;
    GPtrArray *cells; /* the header's, each row's, then those of the row being read */
    GArray *lines;    /* where the header and each row start */
    size_t columns;   /* 0 until the header is read */
    unsigned row_line;
    GError *error;
} Reader;

/* How many of the first lines agree on a number of cells above one, and that number. */
static unsigned lines_in_agreement(const char *text, const char *end, char separator, size_t *width)
{
    size_t widths[SAMPLE_LINES + 1] = {1};
    unsigned lines = 0;
    for (bool is_quoted = false; text < end && lines < SAMPLE_LINES; text++) {
        is_quoted ^= *text == '"';
        if (!is_quoted && *text == separator)
            widths[lines]++;
        else if (!is_quoted && *text == '\n')
            widths[++lines] = 1;
    }
    unsigned most = 0;
    for (unsigned line = 0; line <= lines; line++) {
        unsigned agreeing = 0;
        for (unsigned other = 0; other <= lines; other++)
            agreeing += widths[other] == widths[line] && widths[line] > 1;
        if (agreeing > most) {
            most = agreeing;
            *width = widths[line];
        }
    }
    return most;
}

/* The comma loses a tie, since it also serves inside cells. */
static void choose_separator(Reader *reader, const char *text, const char *end)
{
    unsigned most = 0;
    for (const char *separator = "\t;,"; *separator; separator++) {
        size_t width = 0;
        const unsigned agreeing = lines_in_agreement(text, end, *separator, &width);
        if (agreeing > most) {
            most = agreeing;
            reader->separator = *separator;
            reader->usual_width = width;
        }
    }
}

static size_t finished_cells(const Reader *reader)
{
    return reader->lines->len * reader->columns;
}

static void end_cell(void *text, size_t length, void *data)
{
    Reader *reader = data;
    if (reader->error)
        return;
    if (reader->cells->len - finished_cells(reader) == MAX_COLUMNS) {
        fail_at(&reader->error, reader->path, reader->row_line,
                "more than %d columns; check that this is the right file", MAX_COLUMNS);
        return;
    }
    char *cell = g_string_chunk_insert_len(reader->texts, length ? text : "", (gssize)length);
    cell_unguard(cell);
    g_ptr_array_add(reader->cells, cell);
}

/* A spreadsheet saves a blank line as nothing but separators, and pads a title or its "sep=;" likewise. */
static bool is_filler(const Reader *reader, char *const *cells, size_t count)
{
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += *cells[i] != '\0';
    if (reader->columns > 0)
        return filled == 0 && count > 1;
    return reader->usual_width > 1 && (filled <= 1 || (*cells[0] == '#' && count != reader->usual_width));
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    Reader *reader = data;
    if (reader->error)
        return;
    const size_t first = finished_cells(reader);
    const size_t count = reader->cells->len - first;
    if (is_filler(reader, (char **)reader->cells->pdata + first, count)) {
        g_ptr_array_set_size(reader->cells, (int)first);
    } else if (reader->columns == 0 || count == reader->columns) {
        reader->columns = count;
        g_array_append_val(reader->lines, reader->row_line);
    } else {
        fail_at(&reader->error, reader->path, reader->row_line,
                "%zu cells where the first row has %zu; %s, and quote cells that hold %s", count, reader->columns,
                reader->lines->len == 1 ? "remove any lines above the column names, complete the row"
                                        : "complete or remove the row",
                reader->separator == ',' ? "commas" : "the separator");
    }
}

/* libcsv does not count lines, so it gets one at a time. */
static void read_rows(Reader *reader, const char *text, const char *end)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)reader->separator);
    bool is_well_quoted = true;
    for (unsigned line = 1; text < end && is_well_quoted && !reader->error; line++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline + 1 : end) - text);
        if (reader->cells->len == finished_cells(reader) && parser.entry_pos == 0)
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

static bool is_empty_column(const Reader *reader, size_t column)
{
    for (size_t c = column; c < reader->cells->len; c += reader->columns)
        if (*(const char *)reader->cells->pdata[c])
            return false;
    return true;
}

static const char *spelling_among(char *const *names, const char *name)
{
    for (char *const *known = names; *known; known++)
        if (g_ascii_strcasecmp(*known, name) == 0)
            return *known;
    return name;
}

/* Leaves each column's name in the header's cell, or NULL for one that is dropped. */
static bool name_columns(Reader *reader, Table *table, const char *required, GError **error)
{
    const unsigned line = g_array_index(reader->lines, unsigned, 0);
    g_auto(GStrv) names = g_strsplit(required ? required : "", ",", -1);
    for (size_t column = 0; column < reader->columns; column++) {
        const char *cell = reader->cells->pdata[column];
        if (!reader->is_plain && is_empty_column(reader, column)) {
            reader->cells->pdata[column] = NULL;
            continue;
        }
        g_autofree char *name =
            *cell ? g_strdup(spelling_among(names, cell)) : g_strdup_printf("column %zu", column + 1);
        if (table_has_column(table, name))
            return fail_at(error, reader->path, line, "two columns are called '%s'; remove one", name);
        table_add_column(table, name);
        reader->cells->pdata[column] = g_string_chunk_insert(reader->texts, name);
    }
    for (GStrv name = names; *name; name++)
        if (!table_has_column(table, *name))
            return fail_at(error, reader->path, line, "no column '%s'; the first row must name these: %s", *name,
                           required);
    return true;
}

static Table *tabulate(Reader *reader, const char *required, GError **error)
{
    g_autoptr(Table) table = table_new("");
    if (!name_columns(reader, table, required, error))
        return NULL;
    char **names = (char **)reader->cells->pdata;
    if (!reader->is_plain)
        cells_normalise_numbers(names + reader->columns, reader->lines->len - 1, reader->columns, reader->separator);
    for (size_t row = 1; row < reader->lines->len; row++) {
        table_add_row(table);
        table_set_line(table, g_array_index(reader->lines, unsigned, row));
        for (size_t column = 0; column < reader->columns; column++)
            if (names[column])
                table_set_text(table, names[column], reader->cells->pdata[row * reader->columns + column]);
    }
    return g_steal_pointer(&table);
}

static Table *parse(Reader reader, const char *text, size_t bytes, const char *required, GError **error)
{
    g_autoptr(GStringChunk) texts = reader.texts = g_string_chunk_new(CHUNK_BYTES);
    g_autoptr(GPtrArray) cells = reader.cells = g_ptr_array_new();
    g_autoptr(GArray) lines = reader.lines = g_array_new(false, false, sizeof(unsigned));
    const char *start = bytes >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
    if (!reader.is_plain)
        choose_separator(&reader, start, text + bytes);
    read_rows(&reader, start, text + bytes);
    if (!reader.error && reader.columns == 0)
        fail_at(&reader.error, reader.path, 1, "the file is empty; its first row must name the columns");
    if (!reader.error)
        return tabulate(&reader, required, error);
    g_propagate_error(error, reader.error);
    return NULL;
}

Table *table_parse(const char *path, const char *text, size_t bytes, const char *required, GError **error)
{
    return parse((Reader){.path = path, .separator = ','}, text, bytes, required, error);
}

Table *table_parse_plain(const char *path, const char *text, size_t bytes, GError **error)
{
    return parse((Reader){.path = path, .separator = ',', .is_plain = true}, text, bytes, NULL, error);
}

Table *table_read(const char *path, const char *required, GError **error)
{
    g_autofree char *text = file_read_packed(path, CSV_LIMIT_BYTES, error);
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
