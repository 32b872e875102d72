#include "stats/speedup.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

#define POWER 0.9

static double *round_ratios(const double *baseline_seconds, const double *variant_seconds, size_t rounds)
{
    double *ratios = g_new(double, rounds);
    for (size_t i = 0; i < rounds; i++)
        ratios[i] = baseline_seconds[i] > 0 && variant_seconds[i] > 0 ? baseline_seconds[i] / variant_seconds[i] : NAN;
    return ratios;
}

Speedup speedup_estimate(const double *baseline_seconds, const double *variant_seconds, size_t rounds,
                         double confidence)
{
    g_autofree double *ratios = round_ratios(baseline_seconds, variant_seconds, rounds);
    return stats_median_interval(ratios, rounds, confidence);
}

double speedup_corrected_confidence(double confidence, size_t comparisons)
{
    return 1 - (1 - confidence) / (double)MAX(comparisons, 1);
}

size_t speedup_rounds_needed(const double *baseline_seconds, const double *variant_seconds, size_t rounds,
                             double confidence)
{
    g_autofree double *ratios = round_ratios(baseline_seconds, variant_seconds, rounds);
    double difference = fabs(log(stats_median(ratios, rounds)));
    if (!(difference > 0))
        return 0;
    /* The interval excludes 1 exactly when a sign test rejects, so this is that test's sample size, for the chance
     * that a round falls on the right side of 1 under normal noise. */
    double side = gsl_cdf_ugaussian_P(difference / stats_relative_spread(ratios, rounds));
    double root =
        (gsl_cdf_ugaussian_Qinv((1 - confidence) / 2) / 2 + gsl_cdf_ugaussian_Pinv(POWER) * sqrt(side * (1 - side))) /
        (side - 0.5);
    double needed = ceil(root * root + 1 / (side - 0.5)); /* with the correction for continuity */
    if (!(needed <= (double)SPEEDUP_MAX_ROUNDS))
        return 0;
    size_t least = MAX(rounds + 1, stats_least_count(confidence));
    return MAX((size_t)needed, least);
}
