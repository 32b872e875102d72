/* Intervals for a function of several means over fixed strata, such as a suite's benchmarks, from redraws of each. */
#pragma once

#include <stddef.h>

typedef double MeanStatistic(const double *means, size_t width);

typedef struct {
    /* For each stratum, its row of `width` finite numbers as observed, and then `redraws` rows that chance might as
     * well have given. All three counts are at least one. */
    const double *rows;
    size_t strata, redraws, width;
} Strata;

typedef struct {
    double value;
    double low, high;
} Bootstrapped;

/* The percentile interval, where a resample takes one redraw of each stratum. Only the redraws' spread counts, since
 * they are first centred on the observed row. The statistic may be infinite. The result repeats exactly. */
Bootstrapped bootstrap_means(const Strata *strata, MeanStatistic *statistic, double confidence);
