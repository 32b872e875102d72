#include "stats/bootstrap.h"

#include <glib.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

enum { RESAMPLES = 4000 };

/* Adds a weighted row's distance from the observed one, which is exactly 0 where redraws change nothing. */
static void add_deviation(const Strata *strata, size_t stratum, size_t redraw, double weight, double *means)
{
    const double *observed = strata->rows + stratum * (1 + strata->redraws) * strata->width;
    const double *row = observed + (1 + redraw) * strata->width;
    for (size_t column = 0; column < strata->width; column++)
        means[column] += weight * (row[column] - observed[column]);
}

Bootstrapped bootstrap_means(const Strata *strata, MeanStatistic *statistic, double confidence)
{
    const size_t width = strata->width;
    const double weight = 1 / (double)strata->strata;
    g_autofree double *centre = g_new0(double, width);
    for (size_t stratum = 0; stratum < strata->strata; stratum++)
        for (size_t column = 0; column < width; column++)
            centre[column] += weight * strata->rows[stratum * (1 + strata->redraws) * width + column];
    const double value = statistic(centre, width);
    for (size_t stratum = 0; stratum < strata->strata; stratum++)
        for (size_t redraw = 0; redraw < strata->redraws; redraw++)
            add_deviation(strata, stratum, redraw, -weight / (double)strata->redraws, centre);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *means = g_new(double, width);
    g_autofree double *values = g_new(double, RESAMPLES);
    for (size_t i = 0; i < RESAMPLES; i++) {
        memcpy(means, centre, width * sizeof *means);
        for (size_t stratum = 0; stratum < strata->strata; stratum++)
            add_deviation(strata, stratum, (size_t)g_rand_int_range(random, 0, (gint32)strata->redraws), weight, means);
        values[i] = statistic(means, width);
    }
    gsl_sort(values, 1, RESAMPLES);
    const size_t outside = (size_t)((1 - confidence) / 2 * (double)RESAMPLES);
    return (Bootstrapped){value, fmin(values[outside], value), fmax(values[RESAMPLES - 1 - outside], value)};
}
