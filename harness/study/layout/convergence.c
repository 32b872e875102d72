#include "study/layout/convergence.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Two points lie on any line. */
enum { LEAST_FITTED = 3 };

/* NAN if the case lacks it. The file's rows may be in any order. */
static double fitness_at(const Cases *cases, const Case *self, const char *column, size_t generation)
{
    const gssize search = self->scores[LAYOUT_GA].row;
    for (size_t row = 0; search >= 0 && row < table_row_count(self->generations); row++)
        if (table_number(self->generations, row, "generation") == (double)generation)
            return table_number(self->generations, row, column) /
                   table_number(cases->sheets[SHEET_LAYOUTS], (size_t)search, "original_seconds");
    return NAN;
}

/* The cases whose search had enough generations for a fit. */
static GArray *searches_of(const Cases *cases, const char *column)
{
    GArray *searches = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < cases->finished->len; i++)
        if (isfinite(fitness_at(cases, cases_at(cases, i), column, LEAST_FITTED - 1)))
            g_array_append_val(searches, i);
    return searches;
}

/* NAN if there is none, or one lacks the generation. */
static double mean_fitness(const Cases *cases, const GArray *searches, const char *column, size_t generation)
{
    double sum = 0;
    for (guint i = 0; i < searches->len; i++)
        sum += fitness_at(cases, cases_at(cases, g_array_index(searches, guint, i)), column, generation);
    return searches->len > 0 ? sum / searches->len : NAN;
}

GArray *convergence_of(const Cases *cases, const char *column)
{
    g_autoptr(GArray) searches = searches_of(cases, column);
    GArray *means = g_array_new(false, false, sizeof(double));
    for (;;) {
        const double mean = mean_fitness(cases, searches, column, means->len);
        if (!isfinite(mean))
            return means->len < LEAST_FITTED ? g_array_set_size(means, 0) : means;
        g_array_append_val(means, mean);
    }
}

Bootstrapped convergence_measure(const Cases *cases, const char *column, MeanStatistic *statistic, double confidence)
{
    g_autoptr(GArray) rows = convergence_of(cases, column), searches = searches_of(cases, column);
    const size_t generations = rows->len;
    if (generations == 0 || searches->len == 1)
        return (Bootstrapped){generations ? statistic((double *)rows->data, generations) : NAN, NAN, NAN};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) drawn = g_array_copy(searches);
    for (unsigned draw = 0; draw < REDRAWS; draw++) {
        for (guint i = 0; i < drawn->len; i++)
            g_array_index(drawn, guint, i) =
                g_array_index(searches, guint, g_rand_int_range(random, 0, (gint32)searches->len));
        for (size_t generation = 0; generation < generations; generation++)
            g_array_append_vals(rows, &(double){mean_fitness(cases, drawn, column, generation)}, 1);
    }
    return bootstrap_means(&(Strata){(double *)rows->data, 1, REDRAWS, generations}, statistic, confidence);
}

LogarithmicFit convergence_fit(const double *values, size_t count)
{
    g_autofree double *logarithms = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logarithms[i] = log1p((double)i);
    LogarithmicFit fit;
    double covariance[3], unexplained;
    gsl_fit_linear(logarithms, 1, values, 1, count, &fit.start, &fit.slope, &covariance[0], &covariance[1],
                   &covariance[2], &unexplained);
    const double total = gsl_stats_tss(values, 1, count);
    fit.r_squared = total > 0 ? 1 - unexplained / total : 0;
    return fit;
}
