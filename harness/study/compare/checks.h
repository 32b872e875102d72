/* The checks of a verification, as rows of a table with the columns check,verdict,detail. */
#pragma once

#include "table/table.h"

#define CHECK_COLUMNS "check,verdict,detail"

typedef struct {
    Table *table;
    const char *name;
    unsigned faults;
} Check;

/* A row `failed`. Only a check's first few are listed. */
void check_fault(Check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A row `note`, or `skipped` for something that could not be held, unless the table has that row. */
void check_note(const Check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);
void check_skip(const Check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A row `passed` with this text, or else one that counts the faults not listed. */
void check_end(const Check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool checks_have_failed(const Table *checks);
