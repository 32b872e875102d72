#include "study/matrix/matrix.h"

#include <math.h>

/* By its name, or by its role if `name` is NULL. */
static const Judgement *find_judgement(const GArray *judgements, Role role, const char *name)
{
    for (guint i = 0; i < judgements->len; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        if (judgement->role == role && (!name || g_str_equal(judgement->variant, name)))
            return judgement;
    }
    return NULL;
}

static bool is_complete(const Judgement *judgement, unsigned repeats)
{
    return judgement && (judgement->rounds >= repeats ||
                         (judgement->role != ROLE_BASELINE && verdict_is_failure(judgement->verdict)));
}

static Cell read_cell(const Results *results, const Matrix *matrix, const MatrixRow *row, const char *strategy)
{
    Cell cell = {.state = CELL_PENDING, .strategy = strategy, .detail = "", .file = ""};
    gssize found = results_find_proposal(results, matrix->suite, row->name, strategy);
    if (found < 0)
        return cell;
    cell.detail = table_text(results->proposals, (size_t)found, "detail");
    cell.file = table_text(results->proposals, (size_t)found, "file");
    ProposalKind kind = results_proposal_kind(results, (size_t)found);
    if (kind != PROPOSAL_VARIANT) {
        cell.state = kind == PROPOSAL_UNCHANGED ? CELL_UNCHANGED : CELL_NOT_APPLICABLE;
        return cell;
    }
    cell.judgement = find_judgement(row->judgements, ROLE_VARIANT, strategy);
    cell.state = is_complete(cell.judgement, matrix->repeats) ? CELL_MEASURED : CELL_PENDING;
    return cell;
}

static void judge_row(const Results *results, const Matrix *matrix, MatrixRow *row)
{
    g_autofree char *key = results_key(matrix->suite, row->name);
    row->judgements = trials_judge(results->log, key);
    row->original = find_judgement(row->judgements, ROLE_BASELINE, NULL);
    row->control = find_judgement(row->judgements, ROLE_CONTROL, NULL);
    row->is_finished = is_complete(row->original, matrix->repeats) && is_complete(row->control, matrix->repeats);
    row->cells = g_new(Cell, matrix->columns);
    for (size_t i = 0; i < matrix->columns; i++) {
        row->cells[i] = read_cell(results, matrix, row, matrix->strategies[i]);
        row->is_finished &= row->cells[i].state != CELL_PENDING;
    }
    if (!row->is_finished)
        row->original = row->control = NULL;
    const gssize failure = row->is_finished ? -1 : results_find_failure(results, matrix->suite, row->name);
    if (failure >= 0) {
        row->failure = table_text(results->failures, (size_t)failure, "verdict");
        row->failure_detail = table_text(results->failures, (size_t)failure, "detail");
    }
    for (Cell *cell = row->cells; cell < row->cells + matrix->columns; cell++) {
        if (!row->is_finished) {
            cell->judgement = NULL;
            if (cell->state == CELL_MEASURED || cell->state == CELL_PENDING)
                cell->state = row->failure ? CELL_NOT_RUN : CELL_PENDING;
        } else if (cell_is(cell, VERDICT_FASTER) &&
                   (!row->best || cell->judgement->speedup > row->best->judgement->speedup)) {
            row->best = cell;
        }
    }
}

Matrix *matrix_new(const Results *results, const char *suite, const char *last_column)
{
    const size_t own = results_suite_row(results, suite);
    Matrix *matrix = g_new0(Matrix, 1);
    matrix->suite = table_text(results->suites, own, "suite");
    matrix->repeats = (unsigned)fmin(fmax(table_number(results->suites, own, "repeats"), 1), G_MAXINT);
    g_autofree char *names = g_strjoin(" ", table_text(results->suites, own, "strategies"), last_column, NULL);
    matrix->strategies = g_regex_split_simple(" +", g_strstrip(names), 0, 0);
    matrix->columns = g_strv_length(matrix->strategies);

    const Table *workloads = results->workloads;
    matrix->rows = g_new0(MatrixRow, table_row_count(workloads));
    for (size_t i = 0; i < table_row_count(workloads); i++) {
        if (!g_str_equal(table_text(workloads, i, "suite"), suite))
            continue;
        MatrixRow *row = &matrix->rows[matrix->row_count++];
        row->name = table_text(workloads, i, "workload");
        row->file = table_text(workloads, i, "file");
        row->function = table_text(workloads, i, "function");
        row->settings = table_text(workloads, i, "settings");
        row->bytes = table_number(workloads, i, "bytes");
        row->operations = table_number(workloads, i, "operations");
        judge_row(results, matrix, row);
        matrix->finished += row->is_finished;
        matrix->pending += !row->is_finished && !row->failure;
    }
    return matrix;
}

void matrix_free(Matrix *matrix)
{
    if (!matrix)
        return;
    for (size_t i = 0; i < matrix->row_count; i++) {
        g_array_unref(matrix->rows[i].judgements);
        g_free(matrix->rows[i].cells);
    }
    g_free(matrix->rows);
    g_strfreev(matrix->strategies);
    g_free(matrix);
}

const char *cell_outcome(const Cell *cell)
{
    static const char *const names[] = {[CELL_PENDING] = "pending",
                                        [CELL_UNCHANGED] = "unchanged",
                                        [CELL_NOT_APPLICABLE] = "not-applicable",
                                        [CELL_NOT_RUN] = "not-run"};
    return cell->state == CELL_MEASURED ? verdict_name(cell->judgement->verdict) : names[cell->state];
}

bool cell_is(const Cell *cell, Verdict verdict)
{
    return cell->state == CELL_MEASURED && cell->judgement->verdict == verdict;
}

bool cell_has_failed(const Cell *cell)
{
    return cell->state == CELL_MEASURED && verdict_is_failure(cell->judgement->verdict);
}

double matrix_gflops(const MatrixRow *row, const Judgement *judgement)
{
    return judgement ? row->operations / judgement->median_seconds / 1e9 : NAN;
}

static void add_line(Table *table, const MatrixRow *row, const Cell *cell)
{
    table_add_row(table);
    table_set_text(table, "workload", row->name);
    table_set_text(table, "strategy", cell->strategy);
    const bool is_failed_original = row->failure && cell->state == CELL_PENDING;
    table_set_text(table, "verdict", is_failed_original ? row->failure : cell_outcome(cell));
    table_set_text(table, "detail", cell->detail);
    table_set_text(table, "failure", is_failed_original ? row->failure_detail : NULL);
    const Judgement *judgement = cell->judgement;
    if (!judgement)
        return;
    table_set_number(table, "median_seconds", judgement->median_seconds);
    table_set_number(table, "gflops", matrix_gflops(row, judgement));
    table_set_number(table, "speedup", judgement->speedup);
    table_set_number(table, "speedup_low", judgement->speedup_low);
    table_set_number(table, "speedup_high", judgement->speedup_high);
    table_set_integer(table, "rounds", judgement->rounds);
    table_set_number(table, "repeats_needed", judgement->repeats_needed ? (double)judgement->repeats_needed : NAN);
    table_set_number(table, "noise", judgement->noise);
    table_set_text(table, "source", cell_has_failed(cell) ? "" : "clock");
    table_set_text(table, "failure", judgement->detail);
}

Table *matrix_table(const Matrix *matrix)
{
    Table *table = table_new("workload,strategy,verdict,median_seconds,gflops,speedup,speedup_low,speedup_high,rounds,"
                             "repeats_needed,noise,source,detail,failure");
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++) {
        const Cell original = {row->is_finished ? CELL_MEASURED : CELL_PENDING, "original", "", "", row->original};
        add_line(table, row, &original);
        for (size_t i = 0; i < matrix->columns; i++)
            add_line(table, row, &row->cells[i]);
    }
    return table;
}
