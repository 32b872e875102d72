#include "study/matrix/study.h"

static bool check_speedup(G_GNUC_UNUSED const Suite *suite, const char *const *arguments, GError **error)
{
    return strategy_find(NULL, arguments[1], error) != NULL;
}

static Estimate estimate_speedup(const void *study, const char *const *arguments, double confidence)
{
    const StudyReport *report = study;
    const Table *suites = report->results->suites;
    const Strategy *strategy = strategy_find(NULL, arguments[1], NULL);
    g_autofree char *key = results_key(table_text(suites, report->suite, "suite"), arguments[0]);
    const Speedup speedup = results_speedup(report->results, key, "original", strategy ? strategy->name : "",
                                            table_number(suites, report->suite, "repeats"), confidence);
    return (Estimate){speedup.median, speedup.low, speedup.high, .figure = "heat-map"};
}

static const Measure measures[] = {
    {"speedup", "workload, strategy", UNIT_RATIO, check_speedup, estimate_speedup},
    {0},
};

static const StudyKey flags[] = {{.name = "budget", .check = key_is_count}, {0}};

static Table *derive_cells(const Results *results, size_t suite, G_GNUC_UNUSED const char *workload,
                           G_GNUC_UNUSED GError **error)
{
    g_autoptr(Matrix) matrix = matrix_new(results, table_text(results->suites, suite, "suite"), NULL);
    return matrix_table(matrix);
}

static const StudyTable tables[] = {
    {.file = "SUITE-cells.csv", .keys = "workload,strategy", .derive = derive_cells},
    {0},
};

const Study matrix_study = {
    .name = "matrix",
    .has_strategies = true,
    .flags = flags,
    .measures = measures,
    .tables = tables,
    .run = matrix_run,
    .report = matrix_report,
};
