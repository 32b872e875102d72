/* Tables laid out for people. */
#include "base/units.h"
#include "table/table.h"

#include <math.h>
#include <string.h>

#define SECONDS_SUFFIX "_seconds"

typedef enum { COLUMN_EMPTY, COLUMN_INTEGERS, COLUMN_NUMBERS, COLUMN_SECONDS, COLUMN_TEXT } ColumnKind;

static ColumnKind column_kind(const Table *table, const char *column)
{
    ColumnKind kind = table_row_count(table) ? COLUMN_EMPTY : COLUMN_TEXT;
    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *text = table_text(table, row, column);
        if (!*text)
            continue;
        if (isnan(table_number(table, row, column)))
            return COLUMN_TEXT;
        ColumnKind cell_kind = strspn(text, "-0123456789") == strlen(text) ? COLUMN_INTEGERS : COLUMN_NUMBERS;
        kind = MAX(kind, cell_kind);
    }
    return kind != COLUMN_EMPTY && g_str_has_suffix(column, SECONDS_SUFFIX) ? COLUMN_SECONDS : kind;
}

/* X, X_low and X_high are written alike, even if one of them holds only whole numbers. */
static ColumnKind shown_kind(const Table *table, const char *column)
{
    static const char *const ends[] = {"", "_low", "_high"};
    const ColumnKind kind = column_kind(table, column);
    const bool is_bound = g_str_has_suffix(column, ends[1]) || g_str_has_suffix(column, ends[2]);
    g_autofree char *stem = is_bound ? g_strndup(column, (size_t)(strrchr(column, '_') - column)) : g_strdup(column);
    for (size_t i = 0; kind == COLUMN_INTEGERS && i < G_N_ELEMENTS(ends); i++) {
        g_autofree char *relative = g_strconcat(stem, ends[i], NULL);
        if (column_kind(table, relative) == COLUMN_NUMBERS)
            return COLUMN_NUMBERS;
    }
    return kind;
}

/* Users' text must not break the row or drive the terminal. */
static char *printable(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
    for (char *at = copy; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return copy;
}

static char *format_cell(const Table *table, size_t row, const char *column, ColumnKind kind)
{
    double value = table_number(table, row, column);
    if (kind == COLUMN_SECONDS)
        return units_seconds(value);
    if (kind == COLUMN_NUMBERS && !isnan(value))
        return fabs(value) >= 999.95 ? g_strdup_printf("%.0f", value) : g_strdup_printf("%#.4g", value);
    return printable(table_text(table, row, column));
}

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_find_next_char(text, NULL)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

/* `lines` holds a GString for the heading and one for each row. */
static void append_column(GPtrArray *lines, const Table *table, const char *column, ColumnKind kind)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    char *heading = printable(column);
    if (kind == COLUMN_SECONDS)
        heading[strlen(heading) - strlen(SECONDS_SUFFIX)] = '\0';
    g_ptr_array_add(cells, heading);
    for (size_t row = 0; row < table_row_count(table); row++)
        g_ptr_array_add(cells, format_cell(table, row, column, kind));

    int width = 0;
    for (unsigned i = 0; i < cells->len; i++)
        width = MAX(width, display_width(cells->pdata[i]));
    for (unsigned i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        int padding = width - display_width(cell);
        int before = kind == COLUMN_TEXT ? 0 : padding;
        g_string_append_printf(lines->pdata[i], "%*s%s%*s  ", before, "", cell, padding - before, "");
    }
}

char *table_to_text(const Table *table)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (size_t i = 0; i <= table_row_count(table); i++)
        g_ptr_array_add(lines, g_string_new(NULL));
    for (size_t i = 0; i < table_column_count(table); i++) {
        const char *column = table_column_name(table, i);
        ColumnKind kind = shown_kind(table, column);
        if (kind != COLUMN_EMPTY)
            append_column(lines, table, column, kind);
    }
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < lines->len; i++) {
        g_autofree char *line = g_string_free(lines->pdata[i], false);
        g_string_append_printf(text, "%s\n", g_strchomp(line));
    }
    return g_string_free(text, false);
}
