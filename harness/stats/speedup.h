/* Speedup of a variant over the baseline, from trials paired by round. */
#pragma once

#include "stats/summary.h"

#define SPEEDUP_CONFIDENCE 0.95

/* Above 1 is faster. With too few rounds low and high are NaN, so that neither `low > 1` nor `high < 1` holds. */
typedef MedianInterval Speedup;

/* The median of the per-round ratios. Rounds in which either time is NaN or not positive are left out. */
Speedup speedup_estimate(const double *baseline_seconds, const double *variant_seconds, size_t rounds,
                         double confidence);

/* The confidence that each of several comparisons needs for all to hold together at `confidence` (Bonferroni). */
double speedup_corrected_confidence(double confidence, size_t comparisons);

/* About how many rounds would find, nine times in ten, a difference of the size and noise seen in these. Always more
 * than `rounds`; 0 if the difference is too small for SPEEDUP_MAX_ROUNDS. */
enum { SPEEDUP_MAX_ROUNDS = 100000 };
size_t speedup_rounds_needed(const double *baseline_seconds, const double *variant_seconds, size_t rounds,
                             double confidence);
