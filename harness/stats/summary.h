/* Summaries of a sample. Each leaves out NaN, which stands for a value not measured, and is NaN if nothing is left. */
#pragma once

#include <stddef.h>

double stats_median(const double *values, size_t count);

/* Interpolates between ranks; `fraction` is from 0 to 1. */
double stats_quantile(const double *values, size_t count, double fraction);

double stats_geometric_mean(const double *values, size_t count);

/* The noise as a share of the median: the median absolute deviation, scaled to match a normal standard deviation. */
double stats_relative_spread(const double *values, size_t count);

typedef struct {
    double median;
    double low, high; /* NaN when there are too few values to bound the median */
} MedianInterval;

/* Bounds the median by two order statistics, chosen from the exact binomial distribution, so that the interval covers
 * it with at least this confidence whatever the distribution. */
MedianInterval stats_median_interval(const double *values, size_t count, double confidence);

/* The fewest values that give an interval: 6 at 95%. */
size_t stats_least_count(double confidence);
