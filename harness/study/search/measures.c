#include "study/search/measures.h"

#include "stats/bootstrap.h"

#include <math.h>

static const char NOT_RUN[] = "as the suite does not run that strategy";
static const char TOO_MANY[] = "as that is beyond the budget or the size of the space";
static const char NO_BENCHMARKS[] = "as no benchmark counts";
static const char SOME_FAILED[] = "without the benchmarks that failed";

/* Figures that are equal but for rounding must compare as equal. */
static double settled(double value)
{
    return round(value * 1e9) / 1e9 + 0.0; /* never -0 */
}

/* `rows` holds `width` numbers for each draw of each benchmark, and `statistic` is a function of their means. */
static Estimate resample(const Outcomes *outcomes, const GArray *rows, size_t width, MeanStatistic *statistic,
                         double confidence)
{
    if (rows->len == 0)
        return estimate_missing(NO_BENCHMARKS);
    const Strata strata = {(const double *)(void *)rows->data, rows->len / width / (1 + REDRAWS), REDRAWS, width};
    const Bootstrapped result = bootstrap_means(&strata, statistic, confidence);
    return (Estimate){result.value, result.low, result.high, .remark = outcomes->failed > 0 ? SOME_FAILED : NULL};
}

static void append_curve(GArray *rows, const Benchmark *benchmark, unsigned draw, const CurveRequest *request)
{
    g_autofree double *curve = benchmark_curve(benchmark, draw, request);
    g_array_append_vals(rows, curve, (guint)request->cost_count);
}

/* For each benchmark that has a speedup to find, the first curve and then the second, if there is one. */
static Estimate resample_curves(const Outcomes *outcomes, const CurveRequest *first, const CurveRequest *second,
                                MeanStatistic *statistic, double confidence)
{
    if (first->search == SIZE_MAX || (second && second->search == SIZE_MAX))
        return estimate_missing(NOT_RUN);
    if (!(first->costs[0] <= (double)design_longest_search(&outcomes->design)))
        return estimate_missing(TOO_MANY);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < outcomes->finished->len; i++)
        for (unsigned draw = 0; draw <= REDRAWS && outcomes_at(outcomes, i)->has_speedup; draw++) {
            append_curve(rows, outcomes_at(outcomes, i), draw, first);
            if (second)
                append_curve(rows, outcomes_at(outcomes, i), draw, second);
        }
    const size_t width = first->cost_count + (second ? second->cost_count : 0);
    Estimate estimate = resample(outcomes, rows, width, statistic, confidence);
    estimate.figure = second ? "executions" : "trade-off";
    estimate.figure_detail = second ? NULL : outcomes->design.searches[first->search]->name;
    return estimate;
}

static CurveRequest mean_of_levels(const Outcomes *outcomes, const char *strategy, const double *executions,
                                   size_t count)
{
    return (CurveRequest){.search = (size_t)design_search(&outcomes->design, strategy),
                          .levels = LEVELS,
                          .level_count = LEVEL_COUNT,
                          .costs = executions,
                          .cost_count = count};
}

static double first_mean(const double *means, G_GNUC_UNUSED size_t width)
{
    return settled(CLAMP(means[0], 0, 1));
}

static Estimate estimate_reached(const void *study, const char *const *arguments, double confidence)
{
    const double executions = key_number(arguments[1]), level = key_number(arguments[2]);
    CurveRequest request = mean_of_levels(study, arguments[0], &executions, 1);
    request.levels = &level;
    request.level_count = 1;
    return resample_curves(study, &request, NULL, first_mean, confidence);
}

static double difference(const double *means, G_GNUC_UNUSED size_t width)
{
    return settled(means[0] - means[1]);
}

static Estimate estimate_lead(const void *study, const char *const *arguments, double confidence)
{
    const double executions = key_number(arguments[1]);
    const CurveRequest own = mean_of_levels(study, arguments[0], &executions, 1);
    const CurveRequest rival = mean_of_levels(study, arguments[2], &executions, 1);
    return resample_curves(study, &own, &rival, difference, confidence);
}

static double first_to_match(const double *means, size_t width)
{
    for (size_t executions = 1; executions < width; executions++)
        if (settled(means[executions] - means[0]) >= 0)
            return (double)executions;
    return INFINITY;
}

static Estimate estimate_matches(const void *study, const char *const *arguments, double confidence)
{
    const Design *design = &((const Outcomes *)study)->design;
    const size_t count = design_longest_search(design);
    const double executions = key_number(arguments[1]);
    g_autofree double *each = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        each[i] = (double)i + 1;
    const CurveRequest own = mean_of_levels(study, arguments[0], &executions, 1);
    const CurveRequest rival = mean_of_levels(study, arguments[2], each, count);
    Estimate estimate = resample_curves(study, &own, &rival, first_to_match, confidence);
    /* A rival that the budget stopped might have got there with its next execution. */
    if (count < design->points && estimate.low > (double)count)
        estimate.low = (double)count + 1;
    return estimate;
}

/* The logarithm of each search's executions, for each benchmark of the group. */
static Estimate resample_executions(const Outcomes *outcomes, const size_t *searches, size_t count, const char *group,
                                    MeanStatistic *statistic, double confidence)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < outcomes->finished->len; i++)
        for (unsigned draw = 0; draw <= REDRAWS && benchmark_is_in(outcomes_at(outcomes, i), group); draw++)
            for (size_t s = 0; s < count; s++) {
                const double logarithm = log(benchmark_executions(outcomes_at(outcomes, i), draw, searches[s]));
                g_array_append_val(rows, logarithm);
            }
    return resample(outcomes, rows, count, statistic, confidence);
}

static double geometric_mean(const double *means, G_GNUC_UNUSED size_t width)
{
    return settled(exp(means[0]));
}

Estimate measure_executions(const Outcomes *outcomes, size_t search, const char *group, double confidence)
{
    return resample_executions(outcomes, &search, 1, group, geometric_mean, confidence);
}

static double least_over_first(const double *means, size_t width)
{
    double least = INFINITY;
    for (size_t i = 1; i < width; i++)
        least = fmin(least, means[i]);
    return settled(exp(least - means[0]));
}

Estimate measure_saving(const Outcomes *outcomes, size_t search, const char *group, double confidence)
{
    size_t searches[SEARCH_COUNT] = {search};
    size_t count = 1;
    for (size_t i = 0; i < outcomes->design.search_count; i++)
        if (i != search && is_of_paper(outcomes->design.searches[i]))
            searches[count++] = i;
    return count > 1 ? resample_executions(outcomes, searches, count, group, least_over_first, confidence)
                     : estimate_missing("as the suite runs none of the paper's other strategies");
}

static Estimate estimate_saving(const void *study, const char *const *arguments, double confidence)
{
    const Outcomes *outcomes = study;
    const int search = design_search(&outcomes->design, arguments[0]);
    if (search < 0)
        return estimate_missing(NOT_RUN);
    Estimate estimate = measure_saving(outcomes, (size_t)search, arguments[1], confidence);
    estimate.figure = "trade-off";
    estimate.figure_detail = outcomes->design.searches[search]->name;
    return estimate;
}

static bool check_executions(const char *const *arguments, GError **error)
{
    return search_find(arguments[0], error) &&
           (key_is_count(arguments[1], NULL) ||
            fail_input(error, "'%s' is no number of executions; give a whole number from 1", arguments[1]));
}

static bool check_reached(G_GNUC_UNUSED const Suite *suite, const char *const *arguments, GError **error)
{
    return check_executions(arguments, error) &&
           (key_is_share(arguments[2], NULL) ||
            fail_input(error, "'%s' is no share of the maximal speedup; give one such as 90%%", arguments[2]));
}

static bool check_rivals(G_GNUC_UNUSED const Suite *suite, const char *const *arguments, GError **error)
{
    return check_executions(arguments, error) && search_find(arguments[2], error);
}

static bool check_saving(const Suite *suite, const char *const *arguments, GError **error)
{
    bool is_group = g_str_equal(arguments[1], "all");
    for (guint i = 0; i < suite->workloads->len; i++)
        is_group |= g_strcmp0(g_hash_table_lookup(g_array_index(suite->workloads, Workload, i).flags, "group"),
                              arguments[1]) == 0;
    return search_find(arguments[0], error) &&
           (is_group || fail_input(error, "no workload has --group %s; name a group, or all", arguments[1]));
}

const Measure SEARCH_MEASURES[] = {
    {"reached", "strategy, executions, share", UNIT_SHARE, check_reached, estimate_reached},
    {"lead", "strategy, executions, rival", UNIT_SHARE, check_rivals, estimate_lead},
    {"matches", "strategy, executions, rival", UNIT_NUMBER, check_rivals, estimate_matches},
    {"saving", "strategy, group", UNIT_RATIO, check_saving, estimate_saving},
    {0},
};
