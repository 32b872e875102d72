#include "study/matrix/study.h"

/* Roughly the share of a workload's time that goes to the strategies; the comparison takes the rest. */
#define SEARCH_SHARE 0.5

static bool gather_proposals(const Visit *visit, GError **error)
{
    const GArray *strategies = visit->run->suite->strategies;
    const double share = SEARCH_SHARE / strategies->len;
    for (guint i = 0; i < strategies->len; i++) {
        const Strategy *strategy = g_array_index(strategies, const Strategy *, i);
        ProgressPart part = progress_part(visit->progress, strategy->name, i * share, (i + 1) * share);
        if (!study_propose(&(Visit){visit->run, visit->workload, visit->trials, &part.progress}, strategy, error))
            return false;
    }
    return true;
}

/* Times the stored sources, never those in memory, so that a first run and a resumed one take the same path. */
bool matrix_compare(const StudyRun *run, const Matrix *matrix, const Workload *workload, Trials *trials,
                    Progress *progress, GError **error)
{
    const Suite *suite = run->suite;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree Variant *variants = g_new(Variant, matrix->columns + 1);
    size_t count = 0;
    variants[count++] = trials_original(trials);
    for (size_t i = 0; i < matrix->columns; i++) {
        const char *name = matrix->strategies[i];
        size_t row = (size_t)results_find_proposal(run->results, suite->name, workload->name, name);
        if (results_proposal_kind(run->results, row) != PROPOSAL_VARIANT)
            continue;
        char *text = results_proposal_text(run->results, row, error);
        if (!text)
            return false;
        g_ptr_array_add(texts, text);
        const bool is_assembly = g_str_has_suffix(table_text(run->results->proposals, row, "file"), ".s");
        variants[count++] = (Variant){
            .name = name, .path = workload->path, .text = text, .is_assembly = is_assembly, .is_exact = !is_assembly};
    }
    g_autofree char *key = results_key(suite->name, workload->name);
    const Comparison comparison = {
        .workload = key, .variants = variants, .count = count, .log = run->results->log, .progress = progress};
    g_autoptr(GArray) judgements = trials_compare(trials, &comparison, error);
    return judgements != NULL;
}

bool matrix_write(const StudyRun *run, const char *last_column, GError **error)
{
    g_autoptr(Matrix) matrix = matrix_new(run->results, run->suite->name, last_column);
    g_autoptr(Table) cells = matrix_table(matrix);
    g_autofree char *name = g_strconcat(run->suite->name, "-cells.csv", NULL);
    return results_write(run->results, name, cells, error);
}

static bool measure(const Visit *visit, const void *matrix, GError **error)
{
    ProgressPart comparing = progress_part(visit->progress, NULL, SEARCH_SHARE, 1);
    return gather_proposals(visit, error) &&
           matrix_compare(visit->run, matrix, visit->workload, visit->trials, &comparing.progress, error);
}

bool matrix_run(const StudyRun *run, GError **error)
{
    const Suite *suite = run->suite;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_autoptr(Matrix) before = matrix_new(run->results, suite->name, NULL);
    for (guint i = 0; i < suite->workloads->len; i++)
        if (!before->rows[i].is_finished)
            g_ptr_array_add(left, &g_array_index(suite->workloads, Workload, i));
    return study_visit(run, left, measure, before, error) && matrix_write(run, NULL, error);
}
