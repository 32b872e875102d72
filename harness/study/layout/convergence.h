/* How the genetic algorithm's population changed over the generations. */
#pragma once

#include "stats/bootstrap.h"
#include "study/layout/cases.h"

/* The mean over cases of a column of the generations, as a share of the original's time: a double for each generation
 * that all of them reached. Empty if none had enough for a fit. */
GArray *convergence_of(const Cases *cases, const char *column);

/* A statistic of that, with an interval from redrawing the searches, since each is a matter of luck. One search gives
 * no interval, and none no value. */
Bootstrapped convergence_measure(const Cases *cases, const char *column, MeanStatistic *statistic, double confidence);

/* fitness = start + slope * ln(1 + generation), by least squares. */
typedef struct {
    double start, slope;
    double r_squared; /* 0 for a fitness that never changes */
} LogarithmicFit;

/* Of a convergence that is not empty. */
LogarithmicFit convergence_fit(const double *values, size_t count);
