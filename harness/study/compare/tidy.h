/* The runs' results in tables with one observation a row, each with the column `run`. See docs/compare.md. */
#pragma once

#include "study/compare/runs.h"

#define SPEEDUP_COLUMNS "run,suite,workload,variant,verdict,median_seconds,speedup,speedup_low,speedup_high"

Table *tidy_runs(const GPtrArray *runs);
Table *tidy_claims(const GPtrArray *runs);

/* Each workload's comparison at its own sizes, original first, once it has had all its rounds. */
Table *tidy_speedups(const GPtrArray *runs);

/* From that table: each kernel's original and its fastest variant, which is the original if none was shown faster. */
Table *tidy_rates(const GPtrArray *runs, const Table *speedups);
