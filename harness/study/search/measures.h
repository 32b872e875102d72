/* What the search study's claims can be about. Each measure takes Outcomes. It is a fact about the suite's own
 * benchmarks, so its interval covers the luck of the seeds and of the clock, and not the choice of benchmarks. */
#pragma once

#include "study/search/outcomes.h"

extern const Measure SEARCH_MEASURES[];

/* The geometric mean of benchmark_executions over a group. */
Estimate measure_executions(const Outcomes *outcomes, size_t search, const char *group, double confidence);

/* That of whichever of the paper's strategies needs fewest, over that of `search`. */
Estimate measure_saving(const Outcomes *outcomes, size_t search, const char *group, double confidence);
