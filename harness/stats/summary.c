#include "stats/summary.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A sorted copy of the values that were measured; `count` becomes their number. */
static double *sorted_sample(const double *values, size_t *count)
{
    double *sample = g_new(double, *count + 1);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!isnan(values[i]))
            sample[kept++] = values[i];
    gsl_sort(sample, 1, kept);
    *count = kept;
    return sample;
}

double stats_quantile(const double *values, size_t count, double fraction)
{
    g_autofree double *sample = sorted_sample(values, &count);
    return count ? gsl_stats_quantile_from_sorted_data(sample, 1, count, fraction) : NAN;
}

double stats_median(const double *values, size_t count)
{
    return stats_quantile(values, count, 0.5);
}

double stats_geometric_mean(const double *values, size_t count)
{
    g_autofree double *sample = sorted_sample(values, &count);
    for (size_t i = 0; i < count; i++)
        sample[i] = log(sample[i]);
    return count ? exp(gsl_stats_mean(sample, 1, count)) : NAN;
}

double stats_relative_spread(const double *values, size_t count)
{
    g_autofree double *sample = sorted_sample(values, &count);
    g_autofree double *work = g_new(double, count);
    return count ? gsl_stats_mad(sample, 1, count, work) / stats_median(sample, count) : NAN;
}

/* The chance that the median lies outside the `rank`th smallest and `rank`th largest of `count` values. */
static double miss_probability(size_t rank, size_t count)
{
    return 2 * gsl_cdf_binomial_P((unsigned)rank - 1, 0.5, (unsigned)count);
}

/* The innermost rank that keeps the confidence; 0 if even the extremes do not. */
static size_t bounding_rank(size_t count, double confidence)
{
    size_t rank = 0;
    while (rank < count / 2 && miss_probability(rank + 1, count) <= 1 - confidence)
        rank++;
    return rank;
}

MedianInterval stats_median_interval(const double *values, size_t count, double confidence)
{
    g_autofree double *sample = sorted_sample(values, &count);
    size_t rank = bounding_rank(count, confidence);
    return (MedianInterval){stats_median(sample, count), rank ? sample[rank - 1] : NAN,
                            rank ? sample[count - rank] : NAN};
}

size_t stats_least_count(double confidence)
{
    g_assert(confidence < 1);
    size_t count = 2;
    while (bounding_rank(count, confidence) == 0)
        count++;
    return count;
}
