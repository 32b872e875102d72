/* The rows of two tables, paired by their keys whatever their order. Lists of columns have commas. */
#pragma once

#include "study/compare/checks.h"
#include "study/tables.h"

typedef struct {
    gssize found, expected; /* a row of each table; -1 where it has no partner */
} Pair;

/* Pair. Rows that share a key are paired in the order of their `values`. */
GArray *pairs_of(const Table *found, const Table *expected, const char *keys, const char *values);

/* The row's cells in those columns, as a spreadsheet would leave them, with spaces between them. */
char *row_text(const Table *table, size_t row, GStrv columns);

typedef struct {
    const char *path; /* of the table that was found */
    const Table *found, *expected;
    GStrv keys, values;
    double tolerance;   /* relative */
    const char *source; /* of what is expected, such as "the reference" */
} Holding;

/* A fault for a row without a partner, or for the first cell that differs. */
void pair_check(Check *check, const Holding *holding, Pair pair);

/* The path within a run of one of a study's tables. */
char *study_table_file(const StudyTable *table, const char *suite, const char *workload);

/* The names of the suite's workloads if the table is named after each, and otherwise one NULL. */
GPtrArray *study_table_workloads(const StudyTable *table, const Results *results, const char *suite);

/* Reads a table within a run, packed or not. It has no rows if there is no such file. */
Table *stored_table(const Results *results, const char *file, GError **error);
