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

GArray *convergence_of(const Cases *cases, const char *column)
{
    GArray *means = g_array_new(false, false, sizeof(double));
    for (;;) {
        double sum = 0, count = 0;
        for (guint i = 0; i < cases->finished->len; i++) {
            if (isfinite(fitness_at(cases, cases_at(cases, i), column, LEAST_FITTED - 1))) {
                sum += fitness_at(cases, cases_at(cases, i), column, means->len);
                count++;
            }
        }
        const double mean = count > 0 ? sum / count : NAN;
        if (!isfinite(mean))
            return means->len < LEAST_FITTED ? g_array_set_size(means, 0) : means;
        g_array_append_val(means, mean);
    }
}

LogarithmicFit convergence_fit(const GArray *fitness)
{
    const double *values = &g_array_index(fitness, double, 0);
    g_autofree double *logarithms = g_new(double, fitness->len);
    for (guint i = 0; i < fitness->len; i++)
        logarithms[i] = log1p(i);
    LogarithmicFit fit;
    double covariance[3], unexplained;
    gsl_fit_linear(logarithms, 1, values, 1, fitness->len, &fit.start, &fit.slope, &covariance[0], &covariance[1],
                   &covariance[2], &unexplained);
    const double total = gsl_stats_tss(values, 1, fitness->len);
    fit.r_squared = total > 0 ? 1 - unexplained / total : 0;
    return fit;
}
