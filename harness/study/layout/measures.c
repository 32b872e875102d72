#include "study/layout/measures.h"

#include "stats/bootstrap.h"
#include "study/layout/convergence.h"

#include <math.h>

enum { OBSERVED = -1, MOST_WIDTH = 5 };

static const char NO_CASES[] = "as no case was measured for it";

/* A statistic of the means, over the cases at a level, of `width` numbers that each gives. */
typedef struct Query Query;
struct Query {
    const Cases *cases;
    const char *strategy, *other, *level;
    /* For the rounds as OBSERVED, or as in a redraw. A case with a NAN is left out. */
    void (*fill)(const Query *query, const Case *self, int draw, double *row);
    size_t width;
    MeanStatistic *statistic;
};

static double only_mean(const double *means, G_GNUC_UNUSED size_t width)
{
    return *means;
}

static Estimate answer(const Query *query, double confidence)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(double));
    Strata strata = {.redraws = REDRAWS, .width = query->width};
    const char *level = NULL;
    for (guint i = 0; i < query->cases->finished->len; i++) {
        const Case *self = cases_at(query->cases, i);
        double row[MOST_WIDTH] = {0}, sum = 0;
        query->fill(query, self, OBSERVED, row);
        for (size_t column = 0; column < query->width; column++)
            sum += row[column];
        if (!case_is_at(self, query->level) || !isfinite(sum))
            continue;
        for (int draw = OBSERVED; draw < REDRAWS; draw++) {
            query->fill(query, self, draw, row);
            g_array_append_vals(rows, row, (guint)query->width);
        }
        strata.strata++;
        level = level ? level : self->level;
    }
    if (strata.strata == 0)
        return estimate_missing(NO_CASES);
    strata.rows = &g_array_index(rows, double, 0);
    const Bootstrapped result = bootstrap_means(&strata, query->statistic, confidence);
    if (query->cases->repeats < (double)stats_least_count(confidence))
        return (Estimate){result.value, NAN, NAN, "times", level, "from too few rounds for an interval"};
    return (Estimate){result.value, result.low, result.high, "times", level, NULL};
}

/* Of a strategy by its name, which may also be the original's, or nothing's. */
static double gain_of(const Case *self, const char *strategy, int draw)
{
    const LayoutMethod method = method_named(strategy);
    if (method == LAYOUT_METHODS)
        return g_str_equal(strategy, ORIGINAL) ? 0 : NAN;
    return draw == OBSERVED ? self->scores[method].gain : self->scores[method].redrawn[draw];
}

static void fill_lead(const Query *query, const Case *self, int draw, double *row)
{
    *row = gain_of(self, query->strategy, draw) - gain_of(self, query->other, draw);
}

static Estimate estimate_lead(const void *cases, const char *const *arguments, double confidence)
{
    return answer(&(Query){cases, arguments[0], arguments[1], arguments[2], fill_lead, 1, only_mean}, confidence);
}

static Estimate estimate_gain(const void *cases, const char *const *arguments, double confidence)
{
    return estimate_lead(cases, (const char *[]){arguments[0], ORIGINAL, arguments[1]}, confidence);
}

Estimate layout_gain(const Cases *cases, LayoutMethod method, const char *level, double confidence)
{
    return estimate_gain(cases, (const char *[]){layout_method_name(method), level}, confidence);
}

static void fill_win(const Query *query, const Case *self, int draw, double *row)
{
    fill_lead(query, self, draw, row);
    if (!isnan(*row))
        *row = *row > 0;
}

static Estimate estimate_wins(const void *cases, const char *const *arguments, double confidence)
{
    Estimate wins = answer(&(Query){cases, arguments[0], arguments[1], ALL_LEVELS, fill_win, 1, only_mean}, confidence);
    wins.low = CLAMP(wins.low, 0, 1);
    wins.high = CLAMP(wins.high, 0, 1);
    return wins;
}

/* The cases' intervals hold together, so the greatest gain lies between the greatest of their ends. */
static Estimate estimate_best(const void *study, const char *const *arguments, double confidence)
{
    const Cases *cases = study;
    const LayoutMethod method = method_named(arguments[0]);
    Estimate best = {.value = NAN, .low = -INFINITY, .high = -INFINITY};
    for (guint i = 0; method < LAYOUT_METHODS && i < cases->finished->len; i++) {
        const Case *self = cases_at(cases, i);
        if (isnan(self->scores[method].gain))
            continue;
        g_autofree char *key = results_key(cases->suite, self->name);
        const Speedup speedup =
            !self->scores[method].judgement
                ? (Speedup){1, 1, 1}
                : results_speedup(cases->results, key, ORIGINAL, layout_method_name(method), cases->repeats,
                                  speedup_corrected_confidence(confidence, cases->finished->len));
        if (!(best.value >= self->scores[method].gain)) {
            best.value = self->scores[method].gain;
            best.figure = "times";
            best.figure_detail = self->level;
            best.remark = self->name;
        }
        best.low = fmax(best.low, 1 - 1 / speedup.low);
        best.high = fmax(best.high, isnan(speedup.high) ? INFINITY : 1 - 1 / speedup.high);
    }
    return isnan(best.value) ? estimate_missing(NO_CASES) : best;
}

/* Over the case with the same sources at the other level. */
static void fill_extra(const Query *query, const Case *self, int draw, double *row)
{
    *row = NAN;
    for (guint i = 0; isnan(*row) && i < query->cases->finished->len; i++) {
        const Case *other = cases_at(query->cases, i);
        if (case_is_at(other, query->other) && g_str_equal(other->sources, self->sources))
            *row = gain_of(self, query->strategy, draw) - gain_of(other, query->strategy, draw);
    }
}

static Estimate estimate_extra(const void *cases, const char *const *arguments, double confidence)
{
    return answer(&(Query){cases, arguments[0], arguments[2], arguments[1], fill_extra, 1, only_mean}, confidence);
}

static void fill_luck(const Query *query, const Case *self, int draw, double *row)
{
    *row = cases_believed(query->cases, self) - gain_of(self, query->strategy, draw);
}

Estimate layout_luck(const Cases *cases, const char *level, double confidence)
{
    Estimate luck =
        answer(&(Query){cases, layout_method_name(LAYOUT_GA), NULL, level, fill_luck, 1, only_mean}, confidence);
    luck.figure = luck.figure ? "believed" : NULL;
    luck.figure_detail = NULL;
    return luck;
}

static Estimate estimate_luck(const void *cases, const char *const *arguments, double confidence)
{
    return layout_luck(cases, arguments[0], confidence);
}

/* The moments of the time and of the L1I misses that the query's two strategies save. */
static void fill_moments(const Query *query, const Case *self, int draw, double *row)
{
    const char *const strategies[] = {query->strategy, query->other};
    memset(row, 0, query->width * sizeof *row);
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        const double x = gain_of(self, strategies[i], draw);
        const double y = cases_cut(query->cases, SHEET_MISSES, self, strategies[i], HOST_CACHE, "l1i_misses");
        const double moments[MOST_WIDTH] = {x, y, x * x, y * y, x * y};
        for (size_t column = 0; column < MOST_WIDTH; column++)
            row[column] += moments[column] / 2;
    }
}

static double pearson(const double *means, G_GNUC_UNUSED size_t width)
{
    const double spreads = (means[2] - means[0] * means[0]) * (means[3] - means[1] * means[1]);
    return spreads > 0 ? fmax(-1, fmin(1, (means[4] - means[0] * means[1]) / sqrt(spreads))) : 0;
}

static Estimate estimate_correlation(const void *cases, const char *const *arguments, double confidence)
{
    const Query query = {cases,
                         layout_method_name(LAYOUT_GA),
                         layout_method_name(LAYOUT_COLORING),
                         arguments[0],
                         fill_moments,
                         MOST_WIDTH,
                         pearson};
    return answer(&query, confidence);
}

static Estimate exactly(double value, const char *figure)
{
    return isnan(value) ? estimate_missing(NO_CASES) : (Estimate){value, value, value, .figure = figure};
}

static double mean_cut(const Cases *cases, LayoutMethod method, const char *column, const char *cache,
                       const char *level, bool weighs_by_misses)
{
    double sum = 0, total = 0;
    for (guint i = 0; method < LAYOUT_METHODS && i < cases->finished->len; i++) {
        const Case *self = cases_at(cases, i);
        const double cut = cases_cut(cases, SHEET_MISSES, self, layout_method_name(method), cache, column);
        if (!case_is_at(self, level) || isnan(cut))
            continue;
        const size_t original = (size_t)cases_find(cases, SHEET_MISSES, self->name, ORIGINAL, cache);
        const double weight = weighs_by_misses ? table_number(cases->sheets[SHEET_MISSES], original, column) : 1;
        sum += weight * cut;
        total += weight;
    }
    return total > 0 ? sum / total : NAN;
}

double layout_cut(const Cases *cases, LayoutMethod method, const char *column, const char *cache, const char *level)
{
    return mean_cut(cases, method, column, cache, level, false);
}

double layout_total_cut(const Cases *cases, LayoutMethod method, const char *column, const char *cache,
                        const char *level)
{
    return mean_cut(cases, method, column, cache, level, true);
}

static Estimate estimate_l1_cut(const void *cases, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(layout_cut(cases, method_named(arguments[0]), "l1i_misses", arguments[1], arguments[2]), NULL);
}

static Estimate estimate_l2_cut(const void *cases, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(layout_cut(cases, method_named(arguments[0]), "l2i_misses", arguments[1], arguments[2]), NULL);
}

static GArray *fitness_named(const Cases *cases, const char *name)
{
    g_autofree char *column = g_strconcat(name, "_seconds", NULL);
    return convergence_of(cases, column);
}

static Estimate estimate_fit(const void *cases, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    g_autoptr(GArray) fitness = fitness_named(cases, arguments[0]);
    return exactly(fitness->len > 0 ? convergence_fit(fitness).r_squared : NAN, "convergence");
}

static Estimate estimate_fall(const void *cases, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    g_autoptr(GArray) fitness = fitness_named(cases, arguments[0]);
    return exactly(
        fitness->len > 0 ? g_array_index(fitness, double, 0) - g_array_index(fitness, double, fitness->len - 1) : NAN,
        "convergence");
}

bool layout_check_argument(const char *parameter, const char *argument, GError **error)
{
    if (g_str_equal(parameter, "cache"))
        return is_cache_name(argument, error);
    if (g_str_equal(parameter, "fitness"))
        return g_str_equal(argument, "mean") || g_str_equal(argument, "best") ||
               fail_input(error, "write mean or best");
    if (g_str_has_suffix(parameter, "level"))
        return *argument == 'O' || g_str_equal(argument, ALL_LEVELS) ||
               fail_input(error, "write " ALL_LEVELS ", or one such as O3");
    return method_named(argument) < LAYOUT_METHODS ||
           (g_str_equal(parameter, "rival") && g_str_equal(argument, ORIGINAL)) ||
           fail_input(error, "choose from ga, coloring, padded and auto, or as a rival " ORIGINAL);
}

const Measure LAYOUT_MEASURES[] = {
    {"gain", "strategy, level", UNIT_SHARE, NULL, estimate_gain},
    {"lead", "strategy, rival, level", UNIT_SHARE, NULL, estimate_lead},
    {"wins", "strategy, rival", UNIT_SHARE, NULL, estimate_wins},
    {"best_gain", "strategy", UNIT_SHARE, NULL, estimate_best},
    {"extra_gain", "strategy, level, other level", UNIT_SHARE, NULL, estimate_extra},
    {"l1i_cut", "strategy, cache, level", UNIT_SHARE, NULL, estimate_l1_cut},
    {"l2i_cut", "strategy, cache, level", UNIT_SHARE, NULL, estimate_l2_cut},
    {"correlation", "level", UNIT_NUMBER, NULL, estimate_correlation},
    {"luck", "level", UNIT_SHARE, NULL, estimate_luck},
    {"fit", "fitness", UNIT_NUMBER, NULL, estimate_fit},
    {"fall", "fitness", UNIT_SHARE, NULL, estimate_fall},
    {0},
};
