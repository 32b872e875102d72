#include "study/preload/measures.h"

#include "study/preload/figures.h"
#include "study/preload/study.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const char *const GROUPS[] = {"all", "programs", "kernels", "stalled", NULL};

static const double STALLED_SHARE = 0.1;

static double cell_of(const Evidence *evidence, const char *workload, const char *variant, double queue,
                      const char *column)
{
    return model_cycles(&evidence->tables, workload, variant, queue, column);
}

static double original(const Evidence *evidence, const char *workload, double queue, const char *column)
{
    return cell_of(evidence, workload, ORIGINAL_SCHEDULE, queue, column);
}

static double preloaded(const Evidence *evidence, const char *workload, const char *name)
{
    PreloadStrategy strategy;
    return preload_strategy_find(name, &strategy, NULL)
               ? cell_of(evidence, workload, preload_strategy_name(strategy), evidence->queue, "cycles")
               : NAN;
}

static double stall_share(const Evidence *evidence, const char *workload, double queue)
{
    return original(evidence, workload, queue, "dcache") / original(evidence, workload, queue, "cycles");
}

static bool is_in(const Evidence *evidence, const MatrixRow *row, const char *group)
{
    const bool is_kernel = *row->function;
    return g_str_equal(group, row->name) || g_str_equal(group, "all") ||
           g_str_equal(group, is_kernel ? "kernels" : "programs") ||
           (g_str_equal(group, "stalled") && stall_share(evidence, row->name, evidence->queue) >= STALLED_SHARE);
}

/* Of one workload; `arguments` are the measure's after the group. */
typedef double WorkloadFigure(const Evidence *evidence, const char *workload, const char *const *arguments);

typedef enum { OVER_MEAN, OVER_MEDIAN, OVER_LEAST, OVER_MOST } Over;

static Estimate over_group(const Evidence *evidence, const char *const *arguments, WorkloadFigure *figure, Over over,
                           ModelFigure shown)
{
    g_autofree double *values = g_new(double, evidence->matrix->row_count);
    size_t count = 0;
    for (const MatrixRow *row = evidence->matrix->rows; row < evidence->matrix->rows + evidence->matrix->row_count;
         row++)
        if (is_in(evidence, row, arguments[0]) && isfinite(values[count] = figure(evidence, row->name, arguments + 1)))
            count++;
    if (count == 0)
        return estimate_missing("as no such workload was simulated with these queues");
    const double value = over == OVER_MEAN     ? gsl_stats_mean(values, 1, count)
                         : over == OVER_MEDIAN ? gsl_stats_median(values, 1, count)
                         : over == OVER_LEAST  ? gsl_stats_min(values, 1, count)
                                               : gsl_stats_max(values, 1, count);
    return (Estimate){value, value, value, .figure = model_figure_name(shown)};
}

static double stalls(const Evidence *evidence, const char *workload, G_GNUC_UNUSED const char *const *arguments)
{
    return stall_share(evidence, workload, 0);
}

static double distance(const Evidence *evidence, const char *workload, const char *const *arguments)
{
    return original(evidence, workload, 0,
                    g_str_equal(arguments[0], "static") ? "static_distance" : "dynamic_distance");
}

static double queue_gain(const Evidence *evidence, const char *workload, const char *const *arguments)
{
    return original(evidence, workload, key_number(arguments[0]), "cycles") /
               original(evidence, workload, key_number(arguments[1]), "cycles") -
           1;
}

static double speedup(const Evidence *evidence, const char *workload, const char *const *arguments)
{
    return original(evidence, workload, 0, "cycles") / preloaded(evidence, workload, arguments[0]);
}

static double saved(const Evidence *evidence, const char *workload, const char *const *arguments)
{
    return 1 - preloaded(evidence, workload, arguments[0]) / original(evidence, workload, evidence->queue, "cycles");
}

static double hidden(const Evidence *evidence, const char *workload, const char *const *arguments)
{
    return saved(evidence, workload, arguments) / stall_share(evidence, workload, evidence->queue);
}

#define GROUP_MEASURE(name, figure, over, shown)                                                                       \
    static Estimate name(const void *study, const char *const *arguments, G_GNUC_UNUSED double confidence)             \
    {                                                                                                                  \
        return over_group(study, arguments, figure, over, shown);                                                      \
    }

GROUP_MEASURE(median_stalls, stalls, OVER_MEDIAN, FIGURE_DISTRIBUTION)
GROUP_MEASURE(median_distance, distance, OVER_MEDIAN, FIGURE_DISTANCES)
GROUP_MEASURE(median_queue_gain, queue_gain, OVER_MEDIAN, FIGURE_QUEUES)
GROUP_MEASURE(least_queue_gain, queue_gain, OVER_LEAST, FIGURE_QUEUES)
GROUP_MEASURE(most_queue_gain, queue_gain, OVER_MOST, FIGURE_QUEUES)
GROUP_MEASURE(median_speedup, speedup, OVER_MEDIAN, FIGURE_PRELOADED)
GROUP_MEASURE(mean_saved, saved, OVER_MEAN, FIGURE_PRELOADED)
GROUP_MEASURE(least_saved, saved, OVER_LEAST, FIGURE_PRELOADED)
GROUP_MEASURE(mean_hidden, hidden, OVER_MEAN, FIGURE_PRELOADED)

static Estimate lead(const void *study, const char *const *arguments, double confidence)
{
    Estimate estimate = mean_saved(study, (const char *[]){arguments[0], "auto"}, confidence);
    const double papers = mean_saved(study, (const char *[]){arguments[0], "paper"}, confidence).value;
    if (papers <= 0)
        return estimate_missing("as the paper's rule saves nothing");
    estimate.value = estimate.low = estimate.high = estimate.value / papers;
    return estimate;
}

static Estimate host_speedup(const void *study, const char *const *arguments, double confidence)
{
    const Evidence *evidence = study;
    g_autofree char *key = results_key(evidence->matrix->suite, arguments[0]);
    const Speedup timed =
        results_speedup(evidence->results, key, "original", HOST_STRATEGY, evidence->matrix->repeats, confidence);
    return isnan(timed.median) ? estimate_missing("as it was not timed with prefetches")
                               : (Estimate){timed.median, timed.low, timed.high, .figure = "host"};
}

static Estimate host_against_model(const void *study, const char *const *arguments, double confidence)
{
    Estimate estimate = host_speedup(study, arguments, confidence);
    const double inverse = 1 - saved(study, arguments[0], (const char *[]){"auto"});
    estimate.value *= inverse;
    estimate.low *= inverse;
    estimate.high *= inverse;
    return estimate;
}

static bool check_group(const Suite *suite, const char *const *arguments, GError **error)
{
    return g_strv_contains(GROUPS, arguments[0]) || g_hash_table_contains(suite->workload_names, arguments[0]) ||
           fail_input(error, "there is no group '%s'; name a workload, or all, programs, kernels or stalled",
                      arguments[0]);
}

const Measure PRELOAD_MEASURES[] = {
    {"stalls", "group", UNIT_SHARE, check_group, median_stalls},
    {"distance", "group, kind", UNIT_NUMBER, check_group, median_distance},
    {"queue_gain", "group, from, to", UNIT_SHARE, check_group, median_queue_gain},
    {"least_queue_gain", "group, from, to", UNIT_SHARE, check_group, least_queue_gain},
    {"most_queue_gain", "group, from, to", UNIT_SHARE, check_group, most_queue_gain},
    {"speedup", "group, strategy", UNIT_RATIO, check_group, median_speedup},
    {"saved", "group, strategy", UNIT_SHARE, check_group, mean_saved},
    {"least_saved", "group, strategy", UNIT_SHARE, check_group, least_saved},
    {"hidden", "group, strategy", UNIT_SHARE, check_group, mean_hidden},
    {"lead", "group", UNIT_RATIO, check_group, lead},
    {"host_speedup", "workload", UNIT_RATIO, NULL, host_speedup},
    {"host_against_model", "workload", UNIT_RATIO, NULL, host_against_model},
    {0},
};

bool preload_check_argument(const char *parameter, const char *argument, GError **error)
{
    PreloadStrategy strategy;
    if (g_str_equal(parameter, "strategy"))
        return preload_strategy_find(argument, &strategy, NULL) || fail_input(error, "choose auto or paper");
    if (g_str_equal(parameter, "kind"))
        return g_strv_contains((const char *[]){"static", "dynamic", NULL}, argument) ||
               fail_input(error, "choose static or dynamic");
    if (g_str_equal(parameter, "from") || g_str_equal(parameter, "to"))
        return g_ascii_string_to_unsigned(argument, 10, 0, VLIW_MOST_PENDING_LOADS, NULL, NULL) ||
               fail_input(error, "give the size of a queue");
    return true;
}

/* Nothing tells whether a workload that was not simulated is among the stalled. */
bool preload_rests_on(const Condition *condition, const Skip *skip)
{
    const char *group = condition->arguments[0];
    const bool is_kernel = *table_text(skip->workloads, skip->row, "function");
    const char *const own[] = {table_text(skip->workloads, skip->row, "workload"), is_kernel ? "kernels" : "programs",
                               "all", "stalled", NULL};
    return g_strv_contains(own, group) && (skip->is_whole || condition->measure->estimate != host_speedup);
}

Estimate preload_estimate(const Evidence *evidence, const char *measure, const char *const *arguments)
{
    const Measure *found = PRELOAD_MEASURES;
    while (!g_str_equal(found->name, measure))
        found++;
    return found->estimate(evidence, arguments, SPEEDUP_CONFIDENCE);
}
