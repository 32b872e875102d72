#include "study/search/outcomes.h"

#include "search/replay.h"
#include "study/search/study.h"

#include <math.h>

const double LEVELS[LEVEL_COUNT] = {1, 0.9, 0.8, 0.7, 0.6, 0.5};

static bool add_benchmark(Outcomes *outcomes, const Results *results, size_t workload, GError **error)
{
    const char *suite = outcomes->design.suite, *name = table_text(results->workloads, workload, "workload");
    const gssize row = benchmarks_find(outcomes->table, name);
    if (row < 0) {
        const bool has_failed = results_find_failure(results, suite, name) >= 0;
        outcomes->failed += has_failed;
        outcomes->pending += !has_failed;
        return true;
    }
    Benchmark benchmark = {.design = &outcomes->design,
                           .name = name,
                           .group = table_text(results->workloads, workload, "group"),
                           .row = (size_t)row,
                           .original_seconds = table_number(outcomes->table, (size_t)row, "original_seconds"),
                           .best_seconds = table_number(outcomes->table, (size_t)row, "best_seconds"),
                           .noise = fmax(table_number(outcomes->table, (size_t)row, "noise"), 0)};
    benchmark.has_speedup = benchmark.original_seconds > REPLAY_TARGET * benchmark.best_seconds;
    outcomes->improvable += benchmark.has_speedup;
    g_autofree char *path = g_strdup_printf(REPLAYS_FILE, results->folder, suite, name);
    const bool is_read = benchmark_read(&benchmark, path, error);
    g_array_append_val(outcomes->finished, benchmark);
    return is_read;
}

Outcomes *outcomes_read(const Results *results, size_t suite, GError **error)
{
    g_autoptr(Outcomes) outcomes = g_new0(Outcomes, 1);
    outcomes->finished = g_array_new(false, false, sizeof(Benchmark));
    g_array_set_clear_func(outcomes->finished, benchmark_clear);
    if (!design_read(&outcomes->design, results, suite, error) ||
        !(outcomes->table = benchmarks_read(results, outcomes->design.suite, error)))
        return NULL;
    for (size_t row = 0; row < table_row_count(results->workloads); row++)
        if (g_str_equal(table_text(results->workloads, row, "suite"), outcomes->design.suite) &&
            !add_benchmark(outcomes, results, row, error))
            return NULL;
    return g_steal_pointer(&outcomes);
}

void outcomes_free(Outcomes *outcomes)
{
    if (!outcomes)
        return;
    g_array_unref(outcomes->finished);
    table_free(outcomes->table);
    design_clear(&outcomes->design);
    g_free(outcomes);
}

const Benchmark *outcomes_at(const Outcomes *outcomes, size_t index)
{
    return &g_array_index(outcomes->finished, Benchmark, index);
}

double *outcomes_curve(const Outcomes *outcomes, const CurveRequest *request)
{
    double *mean = g_new0(double, request->cost_count);
    for (size_t i = 0; i < outcomes->finished->len; i++) {
        if (!outcomes_at(outcomes, i)->has_speedup)
            continue;
        g_autofree double *curve = benchmark_curve(outcomes_at(outcomes, i), 0, request);
        for (size_t at = 0; at < request->cost_count; at++)
            mean[at] += curve[at] / (double)outcomes->improvable;
    }
    return mean;
}
