/* The search study, after Knijnenburg, Kisuki and Gallivan, "Cache Models for Iterative Compilation": measure each
 * benchmark's space of tiles and unroll factors, replay the searches over it, and confirm their picks. See
 * docs/search-study.md. */
#pragma once

#include "study/study.h"

extern const Study search_study;

bool search_study_run(const StudyRun *run, GError **error);
bool search_study_summarise(const Results *results, size_t suite, GError **error);
bool search_study_report(const StudyReport *report, GError **error);

/* The column that follows the strategies' picks in the confirming comparison. */
#define BEST_POINT "best-point"

/* The study's files, within the results. The first is named after the suite, the others after it and a benchmark. */
#define BENCHMARKS_FILE "%s/%s-benchmarks.csv"
#define SPACE_FILE "%s/spaces/%s/%s.csv"
#define REPLAYS_FILE "%s/replays/%s/%s.csv"

#define BENCHMARK_NUMBERS                                                                                              \
    "points,failed_points,executions,original_seconds,best_seconds,best_tile,best_unroll,drift,noise,"                 \
    "hit_rate_seconds,working_set_seconds,estimate_seconds"
#define BENCHMARK_COLUMNS "workload," BENCHMARK_NUMBERS
#define SPACE_COLUMNS "tile,unroll,seconds,hit_rate,working_set_share,estimate"
#define REPLAY_NUMBERS "seed,executions,seconds,spent_seconds,model_seconds"
#define REPLAY_COLUMNS "strategy," REPLAY_NUMBERS

/* A row for each benchmark whose space is measured and replayed; it has none before the first is. */
Table *benchmarks_read(const Results *results, const char *suite, GError **error);

/* The row of such a table, or -1. */
gssize benchmarks_find(const Table *benchmarks, const char *workload);
