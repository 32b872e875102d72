/* A CSV file that only grows. A row that was appended survives kill -9 and a full disk; a torn one is dropped. */
#pragma once

#include "table/table.h"

typedef struct TableLog TableLog;

/* Opens or creates the file. Fails if another process has it open, or if it has other columns than `columns`. */
TableLog *table_log_open(const char *path, const char *columns, GError **error);
void table_log_close(TableLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableLog, table_log_close)

/* Fails as table_log_open would if another process has the file open, but creates and holds nothing. */
bool table_log_check_free(const char *path, GError **error);

/* As table_read, for a file that may be growing: half a last row is dropped. */
Table *table_log_read(const char *path, const char *required, GError **error);

/* Every row in the file, earlier processes' included. */
const Table *table_log_rows(const TableLog *log);

/* Appends the rows of a table, matching columns by name, in one write. On failure the file is as it was. */
bool table_log_append(TableLog *log, const Table *rows, GError **error);
