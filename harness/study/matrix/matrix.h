/* The matrix that a run's results hold so far: a row for each workload and a column for each strategy. */
#pragma once

#include "study/results.h"

typedef enum { CELL_PENDING, CELL_MEASURED, CELL_UNCHANGED, CELL_NOT_APPLICABLE, CELL_NOT_RUN } CellState;

/* The strings of cells and rows belong to the results. */
typedef struct {
    CellState state;
    const char *strategy;
    const char *detail;         /* what the strategy did, or why it did nothing */
    const char *file;           /* the variant's source within the results; or "" */
    const Judgement *judgement; /* if measured */
} Cell;

typedef struct {
    const char *name;
    const char *file, *function, *settings;
    double bytes;
    double operations; /* NAN if unknown */
    /* Only a comparison with all its rounds is judged, so that looking early cannot pick a lucky moment. Until then
     * the row's variants are pending and the judgements NULL. */
    bool is_finished;
    const char *failure, *failure_detail; /* the verdict of an original that failed, and how; or NULL */
    const Judgement *original, *control;
    const Cell *best; /* of those that are faster, the one with the highest speedup; or NULL */
    Cell *cells;
    GArray *judgements;
} MatrixRow;

typedef struct {
    const char *suite;
    unsigned repeats;
    GStrv strategies;
    size_t columns;
    MatrixRow *rows;
    size_t row_count;
    size_t finished, pending; /* rows; those whose original failed are neither */
} Matrix;

/* Of the suite of this name, which must be among the results. It lasts until they are freed or register a suite.
 * `last_column` names one more after the suite's strategies, or is NULL. */
Matrix *matrix_new(const Results *results, const char *suite, const char *last_column);
void matrix_free(Matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

/* "faster" and the other verdicts, or "unchanged", "not-applicable", "pending" or, where the original failed,
 * "not-run". */
const char *cell_outcome(const Cell *cell);
bool cell_is(const Cell *cell, Verdict verdict);
bool cell_has_failed(const Cell *cell);

/* NAN where the operations or the time are unknown. */
double matrix_gflops(const MatrixRow *row, const Judgement *judgement);

/* As SUITE-cells.csv: for each workload, the original and then each strategy. */
Table *matrix_table(const Matrix *matrix);
