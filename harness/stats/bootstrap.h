/* Intervals for a function of several means, by resampling the rows that they are taken over. */
#pragma once

#include <stddef.h>

typedef double MeanStatistic(const double *means, size_t width);

typedef struct {
    double value;
    double low, high; /* NaN with fewer than BOOTSTRAP_LEAST_ROWS */
} Bootstrapped;

enum { BOOTSTRAP_LEAST_ROWS = 4 };

/* `rows` holds `count` (at least one) rows of `width` finite numbers. The statistic may be infinite. This is the
 * percentile interval, widened by Student's t so that it keeps its confidence with few rows; it repeats exactly. */
Bootstrapped bootstrap_means(const double *rows, size_t count, size_t width, MeanStatistic *statistic,
                             double confidence);
