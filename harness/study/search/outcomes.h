/* What the replays of a run come to, from its CSVs alone. */
#pragma once

#include "study/search/benchmark.h"

/* The shares of the maximal speedup that a trade-off graph has a curve for, from the highest. */
enum { LEVEL_COUNT = 6 };
extern const double LEVELS[LEVEL_COUNT];

typedef struct {
    Design design;
    Table *table;      /* SUITE-benchmarks.csv */
    GArray *finished;  /* Benchmark, in the suite's order */
    size_t pending;    /* how many benchmarks have yet to be measured */
    size_t failed;     /* how many were left out because their originals failed */
    size_t improvable; /* how many of the finished have a speedup to find */
} Outcomes;

/* Of a row of Results.suites. The results must outlive them. */
Outcomes *outcomes_read(const Results *results, size_t suite, GError **error);
void outcomes_free(Outcomes *outcomes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcomes, outcomes_free)

const Benchmark *outcomes_at(const Outcomes *outcomes, size_t index);

/* The mean of benchmark_curve, as measured, over the benchmarks that have a speedup to find. There must be one. */
double *outcomes_curve(const Outcomes *outcomes, const CurveRequest *request);
