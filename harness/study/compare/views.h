/* The tidy tables as people read them, most with a column for each run. Each takes its table of tidy.h or
 * differences.h. A run that lacks a row has an empty cell. */
#pragma once

#include "study/compare/runs.h"

Table *view_runs(const GPtrArray *runs, const Table *tidy);

/* A row for each value of each fact, with the runs that have it, so that more runs do not make it wider. */
Table *view_differences(const GPtrArray *runs, const Table *tidy);

/* Its last column, Note, marks the claims on which runs contradict each other. */
Table *view_claims(const GPtrArray *runs, const Table *tidy);

/* Both take the speedups: those of the matrix study, and those of the others. */
Table *view_matrix(const GPtrArray *runs, const Table *tidy);
Table *view_speedups(const GPtrArray *runs, const Table *tidy);

Table *view_rates(const GPtrArray *runs, const Table *tidy);

/* The run that a row of a tidy table names, as its place among them. */
guint run_of_row(const GPtrArray *runs, const Table *tidy, size_t row);

/* Whether that row is of the matrix study. */
bool is_matrix_row(const GPtrArray *runs, const Table *tidy, size_t row);

/* The column in which a row of rates is shown, and its unit: GFLOP/s if every run has counted the kernel's operations.
 */
const char *rate_column(const Table *rates, size_t row, const char **unit);
