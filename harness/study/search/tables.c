#include "study/search/tables.h"

#include "study/matrix/matrix.h"
#include "study/search/executions.h"
#include "study/search/study.h"
#include "study/search/sweep.h"

#include <math.h>

/* False, and no error, if there is no log. */
static bool read_survey(const Results *results, const Design *design, const char *workload, Survey *survey,
                        GError **error)
{
    g_autofree char *path = results_raw_path(results, design->suite, workload);
    return g_file_test(path, G_FILE_TEST_EXISTS) && sweep_read(design, path, survey, error);
}

static Table *derive_space(const Results *results, size_t suite, const char *workload, GError **error)
{
    g_auto(Design) design = {0};
    g_auto(Survey) survey = {0};
    if (!design_read(&design, results, suite, error) || !read_survey(results, &design, workload, &survey, error))
        return NULL;
    Table *table = table_new("tile,unroll,seconds");
    for (size_t point = 0; point < design.points; point++) {
        table_add_row(table);
        table_set_integer(table, "tile", design_tile(&design, point));
        table_set_integer(table, "unroll", design_unroll(&design, point));
        table_set_number(table, "seconds", isfinite(survey.seconds[point]) ? survey.seconds[point] : NAN);
    }
    return table;
}

static Table *derive_benchmarks(const Results *results, size_t suite, G_GNUC_UNUSED const char *workload,
                                GError **error)
{
    g_auto(Design) design = {0};
    g_autoptr(Table) stored =
        design_read(&design, results, suite, error) ? benchmarks_read(results, design.suite, error) : NULL;
    if (!stored)
        return NULL;
    g_autoptr(Table) table = table_new("workload,original_seconds,best_seconds,drift,noise");
    for (size_t row = 0; row < table_row_count(stored); row++) {
        g_auto(Survey) survey = {0};
        if (!read_survey(results, &design, table_text(stored, row, "workload"), &survey, error))
            return NULL;
        g_autoptr(GArray) best = survey_leaders(&survey, 1);
        table_add_row(table);
        table_set_text(table, "workload", table_text(stored, row, "workload"));
        table_set_number(table, "original_seconds", survey.original_seconds);
        table_set_number(table, "best_seconds", best->len ? survey.seconds[g_array_index(best, size_t, 0)] : NAN);
        table_set_number(table, "drift", survey.drift);
        table_set_number(table, "noise", survey.noise);
    }
    return g_steal_pointer(&table);
}

static Table *derive_executions(const Results *results, size_t suite, G_GNUC_UNUSED const char *workload,
                                GError **error)
{
    g_autoptr(Outcomes) outcomes = outcomes_read(results, suite, error);
    return outcomes ? executions_table(outcomes) : NULL;
}

static Table *derive_cells(const Results *results, size_t suite, G_GNUC_UNUSED const char *workload,
                           G_GNUC_UNUSED GError **error)
{
    g_autoptr(Matrix) picks = matrix_new(results, table_text(results->suites, suite, "suite"), BEST_POINT);
    return matrix_table(picks);
}

const StudyTable SEARCH_TABLES[] = {
    {.file = "raw/SUITE/WORKLOAD.csv", .keeping = KEPT_NOT},
    {.file = "spaces/SUITE/WORKLOAD.csv",
     .keys = "tile,unroll",
     .keeping = KEPT_PACKED,
     .simulated = "hit_rate,working_set_share",
     .basis = BASIS_CACHES ",page_bytes",
     .derive = derive_space},
    {.file = "replays/SUITE/WORKLOAD.csv", .keeping = KEPT_PACKED},
    {.file = "SUITE-benchmarks.csv", .keys = "workload", .derive = derive_benchmarks},
    {.file = "SUITE-executions.csv", .keys = "group,strategy", .derive = derive_executions},
    {.file = "SUITE-cells.csv", .keys = "workload,strategy", .derive = derive_cells},
    {0},
};
