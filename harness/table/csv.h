/* Tables as CSV. Numbers use a decimal point. Text that a spreadsheet would take for a formula is written after an
 * apostrophe, which reading takes off again. */
#pragma once

#include "table/table.h"

char *table_to_csv(const Table *table);
void table_append_csv_header(const Table *table, GString *csv);
void table_append_csv_row(const Table *table, size_t row, GString *csv);

/* All or nothing. */
bool table_write(const Table *table, const char *path, GError **error);

/* Likewise, but leaves a file alone that already holds the table. */
bool table_update(const Table *table, const char *path, GError **error);

/* Reads a file whose first row names its columns. `required` lists those it must have, with commas, or is NULL; the
 * file may spell them in any letter case. Takes what spreadsheets save: a byte-order mark, CRLF, semicolons or tabs,
 * decimal commas, a title above the table, blank rows, empty columns and spaces round cells. A column without a name is
 * called "column 3". Refuses ragged rows and broken quotes. */
Table *table_read(const char *path, const char *required, GError **error);

/* Likewise from memory; `path` is for messages. */
Table *table_parse(const char *path, const char *text, size_t bytes, const char *required, GError **error);

/* Only what table_write would write, for a file that rows will be appended to. */
Table *table_parse_plain(const char *path, const char *text, size_t bytes, GError **error);

/* Fails, with the line, unless each cell of `columns` (with commas) is a number or empty. */
bool table_check_numbers(const Table *table, const char *path, const char *columns, GError **error);
