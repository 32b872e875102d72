/* A table of text and numbers, whose cells are found by row and column name. A value not measured is an empty cell.
 *
 *     g_autoptr(Table) table = table_new("variant,median_seconds");
 *     table_add_row(table);
 *     table_set_text(table, "variant", name);
 *     table_set_number(table, "median_seconds", seconds);
 */
#pragma once

#include "base/error.h"

typedef struct Table Table;

/* `columns` are names separated by commas. */
Table *table_new(const char *columns);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Adds a column of empty cells, unless there is one of that name. */
void table_add_column(Table *table, const char *name);
bool table_has_column(const Table *table, const char *name);
size_t table_column_count(const Table *table);
const char *table_column_name(const Table *table, size_t column);
size_t table_row_count(const Table *table);

/* Adds a row of empty cells, which the setters then fill. Setting a column that does not exist is a bug. */
void table_add_row(Table *table);
void table_set_text(Table *table, const char *column, const char *text); /* NULL is empty */
void table_set_format(Table *table, const char *column, const char *format, ...) G_GNUC_PRINTF(3, 4);
void table_set_number(Table *table, const char *column, double value); /* reads back exactly; NaN is empty */
void table_set_integer(Table *table, const char *column, gint64 value);

/* Adds a row that holds the cells of a row of `from` in the columns that both tables have. */
void table_copy_row(Table *table, const Table *from, size_t row);

/* Never NULL: empty if the cell is, or if there is no such column. */
const char *table_text(const Table *table, size_t row, const char *column);

/* NaN unless the cell holds a number. */
double table_number(const Table *table, size_t row, const char *column);

/* The cell as it is after a spreadsheet has saved it again, for comparing: a number to 15 digits, else its text. */
void table_append_plain(const Table *table, size_t row, const char *column, GString *text);

/* The line of its file on which a row starts, for messages; 0 if it was not read from one. */
unsigned table_line(const Table *table, size_t row);
void table_set_line(Table *table, unsigned line);

/* Aligned for people: numbers to the right and to four digits, columns that are wholly empty left out. A column
 * called X_seconds is headed X and shown with its unit. */
char *table_to_text(const Table *table);
