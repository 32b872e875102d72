#include "study/layout/measures.h"

#include "stats/bootstrap.h"
#include "study/layout/convergence.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

enum { OBSERVED = -1 };

static const char NO_CASES[] = "as no case was measured for it";

/* The mean, over the cases at a level, of a number that each gives. */
typedef struct Query Query;
struct Query {
    const Cases *cases;
    const char *strategy, *other, *level;
    /* For the rounds as OBSERVED, or as in a redraw. A case with a NAN is left out. */
    double (*value)(const Query *query, const Case *self, int draw);
};

static double only_mean(const double *means, G_GNUC_UNUSED size_t width)
{
    return *means;
}

/* `level` picks the figure that the estimate points to. */
static Estimate redraw(const Cases *cases, const Strata *strata, MeanStatistic *statistic, const char *level,
                       double confidence)
{
    const Bootstrapped result = bootstrap_means(strata, statistic, confidence);
    if (cases->repeats < (double)stats_least_count(confidence))
        return (Estimate){result.value, NAN, NAN, "times", level, NULL};
    return (Estimate){result.value, result.low, result.high, "times", level, NULL};
}

static Estimate answer(const Query *query, double confidence)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    const char *level = NULL;
    for (guint i = 0; i < query->cases->finished->len; i++) {
        const Case *self = cases_at(query->cases, i);
        if (!case_is_at(self, query->level) || !isfinite(query->value(query, self, OBSERVED)))
            continue;
        for (int draw = OBSERVED; draw < REDRAWS; draw++)
            g_array_append_vals(values, &(double){query->value(query, self, draw)}, 1);
        level = level ? level : self->level;
    }
    const Strata strata = {(double *)values->data, values->len / (1 + REDRAWS), REDRAWS, 1};
    return level ? redraw(query->cases, &strata, only_mean, level, confidence) : estimate_missing(NO_CASES);
}

/* Of a strategy by its name, which may also be the original's, or nothing's. */
static double gain_of(const Case *self, const char *strategy, int draw)
{
    const LayoutMethod method = method_named(strategy);
    if (method == LAYOUT_METHODS)
        return g_str_equal(strategy, ORIGINAL) ? 0 : NAN;
    return draw == OBSERVED ? self->scores[method].gain : self->scores[method].redrawn[draw];
}

static double lead_in(const Query *query, const Case *self, int draw)
{
    return gain_of(self, query->strategy, draw) - gain_of(self, query->other, draw);
}

static Estimate estimate_lead(const void *cases, const char *const *arguments, double confidence)
{
    return answer(&(Query){cases, arguments[0], arguments[1], arguments[2], lead_in}, confidence);
}

static Estimate estimate_gain(const void *cases, const char *const *arguments, double confidence)
{
    return estimate_lead(cases, (const char *[]){arguments[0], ORIGINAL, arguments[1]}, confidence);
}

Estimate layout_gain(const Cases *cases, LayoutMethod method, const char *level, double confidence)
{
    return estimate_gain(cases, (const char *[]){layout_method_name(method), level}, confidence);
}

static double win_in(const Query *query, const Case *self, int draw)
{
    const double lead = lead_in(query, self, draw);
    return isnan(lead) ? NAN : (double)(lead > 0);
}

static Estimate estimate_wins(const void *cases, const char *const *arguments, double confidence)
{
    Estimate wins = answer(&(Query){cases, arguments[0], arguments[1], ALL_LEVELS, win_in}, confidence);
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
static double extra_in(const Query *query, const Case *self, int draw)
{
    double extra = NAN;
    for (guint i = 0; isnan(extra) && i < query->cases->finished->len; i++) {
        const Case *other = cases_at(query->cases, i);
        if (case_is_at(other, query->other) && g_str_equal(other->sources, self->sources))
            extra = gain_of(self, query->strategy, draw) - gain_of(other, query->strategy, draw);
    }
    return extra;
}

static Estimate estimate_extra(const void *cases, const char *const *arguments, double confidence)
{
    return answer(&(Query){cases, arguments[0], arguments[2], arguments[1], extra_in}, confidence);
}

static double luck_in(const Query *query, const Case *self, int draw)
{
    return cases_believed(query->cases, self) - gain_of(self, query->strategy, draw);
}

Estimate layout_luck(const Cases *cases, const char *level, double confidence)
{
    Estimate luck = answer(&(Query){cases, layout_method_name(LAYOUT_GA), NULL, level, luck_in}, confidence);
    luck.figure = luck.figure ? "believed" : NULL;
    luck.figure_detail = NULL;
    return luck;
}

static Estimate estimate_luck(const void *cases, const char *const *arguments, double confidence)
{
    return layout_luck(cases, arguments[0], confidence);
}

/* Pairs of the time and the L1I misses that ga and colouring save. */
static void add_pairs(const Cases *cases, const char *level, int draw, GArray *pairs)
{
    static const LayoutMethod methods[] = {LAYOUT_GA, LAYOUT_COLORING};
    for (guint i = 0; i < cases->finished->len; i++) {
        const Case *self = cases_at(cases, i);
        for (size_t m = 0; case_is_at(self, level) && m < G_N_ELEMENTS(methods); m++) {
            const char *name = layout_method_name(methods[m]);
            const double cut = cases_cut(cases, SHEET_MISSES, self, name, HOST_CACHE, "l1i_misses");
            if (isfinite(cut + gain_of(self, name, OBSERVED)))
                g_array_append_vals(pairs, (double[]){gain_of(self, name, draw), cut}, 2);
        }
    }
}

static double pearson(const double *pairs, size_t width)
{
    const double correlation = gsl_stats_correlation(pairs, 2, pairs + 1, 2, width / 2);
    return isfinite(correlation) ? CLAMP(correlation, -1, 1) : 0;
}

/* The gains themselves are redrawn. Their moments could not be, as centring would leave them those of no sample. */
static Estimate estimate_correlation(const void *cases, const char *const *arguments, double confidence)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(double));
    for (int draw = OBSERVED; draw < REDRAWS; draw++)
        add_pairs(cases, arguments[0], draw, pairs);
    const Strata strata = {(double *)pairs->data, 1, REDRAWS, pairs->len / (1 + REDRAWS)};
    if (strata.width / 2 < 2)
        return estimate_missing(NO_CASES);
    const char *level = g_str_equal(arguments[0], ALL_LEVELS) ? cases_at(cases, 0)->level : arguments[0];
    return redraw(cases, &strata, pearson, level, confidence);
}

static Estimate exactly(double value)
{
    return isnan(value) ? estimate_missing(NO_CASES) : (Estimate){.value = value, .low = value, .high = value};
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
    return exactly(layout_cut(cases, method_named(arguments[0]), "l1i_misses", arguments[1], arguments[2]));
}

static Estimate estimate_l2_cut(const void *cases, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(layout_cut(cases, method_named(arguments[0]), "l2i_misses", arguments[1], arguments[2]));
}

static Estimate of_fitness(const Cases *cases, const char *name, MeanStatistic *statistic, double confidence)
{
    g_autofree char *column = g_strconcat(name, "_seconds", NULL);
    const Bootstrapped result = convergence_measure(cases, column, statistic, confidence);
    return isnan(result.value) ? estimate_missing(NO_CASES)
                               : (Estimate){result.value, result.low, result.high, .figure = "convergence"};
}

static double r_squared(const double *fitness, size_t generations)
{
    return convergence_fit(fitness, generations).r_squared;
}

static double fall(const double *fitness, size_t generations)
{
    return fitness[0] - fitness[generations - 1];
}

static Estimate estimate_fit(const void *cases, const char *const *arguments, double confidence)
{
    return of_fitness(cases, arguments[0], r_squared, confidence);
}

static Estimate estimate_fall(const void *cases, const char *const *arguments, double confidence)
{
    return of_fitness(cases, arguments[0], fall, confidence);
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

/* A program that was not built has no level yet but the one on its line, if that gives any. */
static bool may_be_at(const Skip *skip, const char *level)
{
    const char *line = table_text(skip->workloads, skip->row, "settings");
    g_autofree char *word = g_regex_escape_string(level, -1), *flag = g_strdup_printf("(?<![\\w-])-%s\\b", word);
    return g_str_equal(level, ALL_LEVELS) || g_regex_match_simple(flag, line, G_REGEX_RAW, 0) ||
           !g_regex_match_simple("(?<![\\w-])-O", line, G_REGEX_RAW, 0);
}

bool layout_rests_on(const Condition *condition, const Skip *skip)
{
    const Measure *measure = condition->measure;
    if (!skip->is_whole && measure->estimate != estimate_l1_cut && measure->estimate != estimate_l2_cut &&
        measure->estimate != estimate_correlation)
        return false;
    g_auto(GStrv) parameters = g_strsplit(measure->parameters, ", ", -1);
    bool is_at_level = !g_str_has_suffix(measure->parameters, "level");
    for (size_t i = 0; parameters[i]; i++)
        is_at_level |= g_str_has_suffix(parameters[i], "level") && may_be_at(skip, condition->arguments[i]);
    return is_at_level;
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
