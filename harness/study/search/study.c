#include "study/search/study.h"

#include "strategy/tiled.h"
#include "study/search/design.h"
#include "study/search/measures.h"
#include "study/search/tables.h"
#include "table/csv.h"

Table *benchmarks_read(const Results *results, const char *suite, GError **error)
{
    g_autofree char *path = g_strdup_printf(BENCHMARKS_FILE, results->folder, suite);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return table_new(BENCHMARK_COLUMNS);
    g_autoptr(Table) table = table_read(path, BENCHMARK_COLUMNS, error);
    return table && table_check_numbers(table, path, BENCHMARK_NUMBERS, error) ? g_steal_pointer(&table) : NULL;
}

gssize benchmarks_find(const Table *benchmarks, const char *workload)
{
    for (size_t row = 0; row < table_row_count(benchmarks); row++)
        if (g_str_equal(table_text(benchmarks, row, "workload"), workload))
            return (gssize)row;
    return -1;
}

static bool has_space(const Suite *suite, const Workload *workload, GError **error)
{
    g_autoptr(Tiled) tiled = tiled_new(&(StrategyRequest){.kernel = workload->kernel, .caches = suite->caches}, error);
    return tiled != NULL;
}

static const StudyKey flags[] = {{.name = "group"}, {0}};

const Study search_study = {
    .name = "search",
    .keys = DESIGN_KEYS,
    .flags = flags,
    .measures = SEARCH_MEASURES,
    .check = design_check,
    .accepts = has_space,
    .tables = SEARCH_TABLES,
    .run = search_study_run,
    .summarise = search_study_summarise,
    .report = search_study_report,
};
