#include "search/searcher.h"

#include "stats/summary.h"

#include <math.h>

static const double LOW_QUANTILE = 0.2;

static void stop_thinking(Searcher *searcher)
{
    searcher->tally.thinking_seconds += (double)(g_get_monotonic_time() - searcher->thinking_since) / G_USEC_PER_SEC;
}

static void start_thinking(Searcher *searcher)
{
    searcher->thinking_since = g_get_monotonic_time();
}

const PointResult *searcher_result(const Searcher *searcher, size_t point)
{
    const unsigned number = searcher->numbers[point];
    return number > 0 ? &g_array_index(searcher->results, PointResult, number - 1) : NULL;
}

static void result_add(PointResult *result, const Execution *execution)
{
    const double seconds = execution->outcome == OUTCOME_RAN ? execution->seconds : INFINITY;
    g_array_append_val(result->times, seconds);
    if (result->outcome == OUTCOME_FAILED)
        return;
    if (execution->outcome == OUTCOME_FAILED || result->outcome == OUTCOME_CUT) {
        result->outcome = execution->outcome;
        result->seconds = execution->seconds;
        return;
    }
    const double *times = &g_array_index(result->times, double, 0);
    result->seconds = stats_quantile(times, result->times->len, LOW_QUANTILE);
    if (!isfinite(result->seconds))
        result->seconds = stats_quantile(times, result->times->len, 0);
}

static void consider(SearchStep *tally, const PointResult *result)
{
    if (result->outcome == OUTCOME_RAN && result->seconds < tally->incumbent_seconds) {
        tally->incumbent = result->point;
        tally->incumbent_seconds = result->seconds;
    }
}

static void record(Searcher *searcher, Execution execution)
{
    g_assert(execution.point < searcher->space->points);
    if (execution.outcome == OUTCOME_FAILED)
        execution.seconds = INFINITY;
    if (searcher->numbers[execution.point] == 0) {
        const PointResult fresh = {execution.point, OUTCOME_CUT, 0, g_array_new(false, false, sizeof(double))};
        searcher->numbers[execution.point] = g_array_append_vals(searcher->results, &fresh, 1)->len;
    }
    PointResult *result = &g_array_index(searcher->results, PointResult, searcher->numbers[execution.point] - 1);
    result_add(result, &execution);

    SearchStep *tally = &searcher->tally;
    if (tally->incumbent == execution.point) {
        tally->incumbent = NO_POINT;
        tally->incumbent_seconds = INFINITY;
        for (unsigned r = 0; r < searcher->results->len; r++)
            consider(tally, &g_array_index(searcher->results, PointResult, r));
    }
    consider(tally, result);
    tally->execution = execution;
    g_array_append_vals(searcher->history, tally, 1);
}

static void result_clear(void *result)
{
    g_array_unref(((PointResult *)result)->times);
}

void searcher_init(Searcher *searcher, const SearchRequest *request)
{
    *searcher = (Searcher){.space = request->space,
                           .evaluator = request->evaluator,
                           .settings = request->settings,
                           .random = g_rand_new_with_seed(request->settings.seed),
                           .history = g_array_new(false, false, sizeof(SearchStep)),
                           .results = g_array_new(false, false, sizeof(PointResult)),
                           .numbers = g_new0(unsigned, request->space->points),
                           .tally = {.incumbent = NO_POINT, .incumbent_seconds = INFINITY}};
    g_array_set_clear_func(searcher->results, result_clear);
    for (size_t e = 0; e < request->past_count; e++)
        record(searcher, request->past[e]);
    start_thinking(searcher);
}

void searcher_clear(Searcher *searcher)
{
    g_clear_pointer(&searcher->random, g_rand_free);
    g_clear_pointer(&searcher->history, g_array_unref);
    g_clear_pointer(&searcher->results, g_array_unref);
    g_clear_pointer(&searcher->numbers, g_free);
    g_clear_pointer(&searcher->hit_rates, g_free);
    g_clear_pointer(&searcher->working_sets, g_free);
}

void searcher_prepare(Searcher *searcher, const size_t *points, size_t count)
{
    if (!searcher->evaluator->prepare || count == 0)
        return;
    stop_thinking(searcher);
    searcher->evaluator->prepare(searcher->evaluator, points, count);
    start_thinking(searcher);
}

bool searcher_execute(Searcher *searcher, size_t point, double cutoff_seconds, GError **error)
{
    Execution execution = {.point = point};
    stop_thinking(searcher);
    if (!searcher->evaluator->execute(searcher->evaluator, &execution, cutoff_seconds, error))
        return false;
    start_thinking(searcher);
    if (execution.outcome == OUTCOME_CUT && isfinite(cutoff_seconds))
        execution.seconds = cutoff_seconds;
    else if (execution.outcome == OUTCOME_CUT)
        execution.outcome = OUTCOME_FAILED;
    record(searcher, execution);
    return true;
}

double searcher_spent(const Searcher *searcher)
{
    return searcher->evaluator->spent(searcher->evaluator);
}

static double ask_model(Searcher *searcher, double (*model)(Models *, size_t), double **answers, size_t *count,
                        size_t point)
{
    if (!*answers) {
        *answers = g_new(double, searcher->space->points);
        for (size_t p = 0; p < searcher->space->points; p++)
            (*answers)[p] = NAN;
    }
    if (isnan((*answers)[point])) {
        stop_thinking(searcher);
        (*answers)[point] = model(searcher->space->models, point);
        start_thinking(searcher);
        ++*count;
    }
    return (*answers)[point];
}

double searcher_hit_rate(Searcher *searcher, size_t point)
{
    return ask_model(searcher, searcher->space->models->hit_rate, &searcher->hit_rates, &searcher->tally.hit_rates,
                     point);
}

double searcher_working_set_share(Searcher *searcher, size_t point)
{
    return ask_model(searcher, searcher->space->models->working_set_share, &searcher->working_sets,
                     &searcher->tally.working_sets, point);
}
