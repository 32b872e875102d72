#include "study/search/outcomes.h"

#include "search/replay.h"
#include "stats/summary.h"
#include "study/search/study.h"
#include "table/csv.h"

#include <math.h>

const double LEVELS[LEVEL_COUNT] = {1, 0.9, 0.8, 0.7, 0.6, 0.5};

static void benchmark_clear(void *data)
{
    Benchmark *benchmark = data;
    for (size_t i = 0; i < SEARCH_COUNT; i++)
        g_array_unref(benchmark->finds[i]);
}

static int by_seed_and_executions(const void *left, const void *right)
{
    const Find *a = left, *b = right;
    if (a->seed != b->seed)
        return a->seed > b->seed ? 1 : -1;
    return (a->executions > b->executions) - (a->executions < b->executions);
}

/* Returns how many seeds there are. */
static unsigned link_finds(GArray *finds)
{
    g_array_sort(finds, by_seed_and_executions);
    unsigned seeds = 0;
    for (guint i = 0; i < finds->len; i++) {
        Find *find = &g_array_index(finds, Find, i);
        const bool is_first = i == 0 || find[-1].seed != find->seed;
        find->earlier_seconds = is_first ? INFINITY : fmin(find[-1].seconds, find[-1].earlier_seconds);
        seeds += is_first;
    }
    return seeds;
}

static bool read_finds(Benchmark *benchmark, const Design *design, const char *path, GError **error)
{
    g_autoptr(Table) rows = table_read(path, REPLAY_COLUMNS, error);
    if (!rows || !table_check_numbers(rows, path, REPLAY_NUMBERS, error))
        return false;
    for (size_t row = 0; row < table_row_count(rows); row++) {
        const int search = design_search(design, table_text(rows, row, "strategy"));
        const Find find = {.seed = table_number(rows, row, "seed"),
                           .executions = table_number(rows, row, "executions"),
                           .spent_seconds = table_number(rows, row, "spent_seconds"),
                           .seconds = table_number(rows, row, "seconds")};
        if (search < 0 || !isfinite(find.seed + find.executions + find.spent_seconds + find.seconds))
            return fail_at(error, path, table_line(rows, row),
                           "the row lacks a number, or a strategy of the suite; restore the file");
        g_array_append_val(benchmark->finds[search], find);
    }
    for (size_t i = 0; i < design->search_count; i++)
        if (link_finds(benchmark->finds[i]) > design->seeds)
            return fail_at(error, path, 1, "%s has more seeds here than the %u of suites.csv; restore the files",
                           design->searches[i]->name, design->seeds);
    return true;
}

static bool add_benchmark(Outcomes *outcomes, const Results *results, size_t workload, GError **error)
{
    const char *name = table_text(results->workloads, workload, "workload");
    const gssize row = benchmarks_find(outcomes->table, name);
    outcomes->listed++;
    if (row < 0)
        return true;
    Benchmark benchmark = {.name = name,
                           .group = table_text(results->workloads, workload, "group"),
                           .row = (size_t)row,
                           .original_seconds = table_number(outcomes->table, (size_t)row, "original_seconds"),
                           .best_seconds = table_number(outcomes->table, (size_t)row, "best_seconds")};
    benchmark.has_speedup = benchmark.original_seconds > REPLAY_TARGET * benchmark.best_seconds;
    outcomes->improvable += benchmark.has_speedup;
    for (size_t i = 0; i < SEARCH_COUNT; i++)
        benchmark.finds[i] = g_array_new(false, false, sizeof(Find));
    g_array_append_val(outcomes->finished, benchmark);
    g_autofree char *path = g_strdup_printf(REPLAYS_FILE, results->folder, outcomes->design.suite, name);
    return read_finds(&benchmark, &outcomes->design, path, error);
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

static bool is_first_within(const Find *find, double goal_seconds)
{
    return find->seconds <= goal_seconds && find->earlier_seconds > goal_seconds;
}

static double level_seconds(const Benchmark *benchmark, const Design *design, double level)
{
    const double maximal = benchmark->original_seconds / benchmark->best_seconds;
    const double tied_seconds = (1 + design->tie) * benchmark->best_seconds;
    return level >= 1 ? tied_seconds : fmax(benchmark->original_seconds / (1 + level * (maximal - 1)), tied_seconds);
}

double *benchmark_curve(const Benchmark *benchmark, const Design *design, const CurveRequest *request)
{
    double *curve = g_new0(double, request->cost_count + 1);
    const GArray *finds = benchmark->finds[request->search];
    for (size_t level = 0; level < request->level_count; level++) {
        const double goal_seconds = level_seconds(benchmark, design, request->levels[level]);
        for (guint i = 0; i < finds->len; i++) {
            const Find *find = &g_array_index(finds, Find, i);
            if (!is_first_within(find, goal_seconds))
                continue;
            size_t at = 0;
            while (at < request->cost_count &&
                   request->costs[at] < (request->by_seconds ? find->spent_seconds : find->executions))
                at++;
            curve[at]++;
        }
    }
    double reached = 0;
    for (size_t at = 0; at < request->cost_count; at++) {
        reached += curve[at];
        curve[at] = reached / design->seeds / (double)request->level_count;
    }
    return curve;
}

double *outcomes_curve(const Outcomes *outcomes, const CurveRequest *request)
{
    double *mean = g_new0(double, request->cost_count);
    for (size_t i = 0; i < outcomes->finished->len; i++) {
        if (!outcomes_at(outcomes, i)->has_speedup)
            continue;
        g_autofree double *curve = benchmark_curve(outcomes_at(outcomes, i), &outcomes->design, request);
        for (size_t at = 0; at < request->cost_count; at++)
            mean[at] += curve[at] / (double)outcomes->improvable;
    }
    return mean;
}

double benchmark_executions(const Benchmark *benchmark, const Design *design, size_t search)
{
    g_autofree double *executions = g_new(double, design->seeds);
    const GArray *finds = benchmark->finds[search];
    size_t seeds = 0;
    for (guint i = 0; i < finds->len; i++)
        if (is_first_within(&g_array_index(finds, Find, i), REPLAY_TARGET * benchmark->best_seconds))
            executions[seeds++] = g_array_index(finds, Find, i).executions;
    while (seeds < design->seeds)
        executions[seeds++] = design->budget + 1.0;
    return stats_median(executions, seeds);
}

bool benchmark_is_in(const Benchmark *benchmark, const char *group)
{
    return g_str_equal(group, "all") || g_str_equal(group, benchmark->group);
}
