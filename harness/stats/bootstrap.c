#include "stats/bootstrap.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

enum { RESAMPLES = 4000 };

/* Of rows drawn with replacement, or without a generator of each row once. */
static void take_means(const double *rows, size_t count, size_t width, GRand *random, double *means)
{
    memset(means, 0, width * sizeof *means);
    for (size_t i = 0; i < count; i++) {
        const double *row = rows + width * (random ? (size_t)g_rand_int_range(random, 0, (gint32)count) : i);
        for (size_t column = 0; column < width; column++)
            means[column] += row[column];
    }
    for (size_t column = 0; column < width; column++)
        means[column] /= (double)count;
}

Bootstrapped bootstrap_means(const double *rows, size_t count, size_t width, MeanStatistic *statistic,
                             double confidence)
{
    g_autofree double *means = g_new(double, width);
    take_means(rows, count, width, NULL, means);
    const double value = statistic(means, width);
    if (count < BOOTSTRAP_LEAST_ROWS)
        return (Bootstrapped){value, NAN, NAN};

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *values = g_new(double, RESAMPLES);
    for (size_t i = 0; i < RESAMPLES; i++) {
        take_means(rows, count, width, random, means);
        values[i] = statistic(means, width);
    }
    gsl_sort(values, 1, RESAMPLES);
    const double freedom = (double)count - 1;
    const double tail =
        gsl_cdf_ugaussian_P(sqrt((double)count / freedom) * gsl_cdf_tdist_Pinv((1 - confidence) / 2, freedom));
    const size_t outside = (size_t)(tail * RESAMPLES);
    return (Bootstrapped){value, values[outside], values[RESAMPLES - 1 - outside]};
}
