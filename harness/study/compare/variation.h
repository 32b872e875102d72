/* variation.csv: how far speedups and claims' figures moved between repeated runs on one platform, and so how far a
 * further run's may. See docs/verify.md. */
#pragma once

#include "study/compare/runs.h"

#define VARIATION_FILE "variation.csv"
#define VARIATION_NUMBERS "runs,least,most,factor,allowed_low,allowed_high"
#define VARIATION_COLUMNS FIGURE_KEYS ",measure,verdicts," VARIATION_NUMBERS

/* The kind is `speedup`, named by its comparison in trials.csv and its variant, or `claim`, which has no variant. */
#define FIGURE_KEYS "kind,suite,name,variant"

/* A run's timed speedups and its claims, with those keys and measure,verdict,value,low,high. */
Table *variation_figures(const Run *run);

/* Of the first run's figures. With only one run, each suite's factor is taken from `lender`, another such table; and
 * if that is NULL, nothing is allowed or forbidden. */
Table *variation_table(const GPtrArray *runs, const Table *lender);

/* Whether a figure's interval reaches what a row of the variation allows. An end that is not known is open. */
bool variation_allows(const Table *variation, size_t row, const Table *figures, size_t figure);

/* As workload_differs, for the workload of a speedup. */
char *speedup_differs(const Table *figures, size_t row, const Run *run, const Run *other);
