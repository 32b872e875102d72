/* What the replays of a run come to, from its CSVs alone. */
#pragma once

#include "study/search/design.h"

/* The shares of the maximal speedup that a trade-off graph has a curve for, from the highest. */
enum { LEVEL_COUNT = 6 };
extern const double LEVELS[LEVEL_COUNT];

/* A search finding a faster point. */
typedef struct {
    double seed;
    double executions, spent_seconds; /* until then */
    double seconds;                   /* of the point */
    double earlier_seconds;           /* of the search's best before it; infinite for its first */
} Find;

typedef struct {
    const char *name, *group;
    size_t row; /* of Outcomes.table */
    double original_seconds, best_seconds;
    bool has_speedup;            /* the original is not already within 5% of the best */
    GArray *finds[SEARCH_COUNT]; /* Find, for each of the design's searches */
} Benchmark;

typedef struct {
    Design design;
    Table *table;      /* SUITE-benchmarks.csv */
    GArray *finished;  /* Benchmark, in the suite's order */
    size_t listed;     /* how many benchmarks the suite has */
    size_t improvable; /* how many of the finished have a speedup to find */
} Outcomes;

/* Of a row of Results.suites. The results must outlive them. */
Outcomes *outcomes_read(const Results *results, size_t suite, GError **error);
void outcomes_free(Outcomes *outcomes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcomes, outcomes_free)

const Benchmark *outcomes_at(const Outcomes *outcomes, size_t index);

typedef struct {
    size_t search;
    const double *levels; /* shares of the maximal speedup, (S - 1) / (Smax - 1) */
    size_t level_count;
    bool by_seconds;     /* the costs are seconds spent, not executions */
    const double *costs; /* rising */
    size_t cost_count;
} CurveRequest;

/* For each cost, the share of seeds, averaged over the levels, whose search has by then reached the level. A tie with
 * the best reaches every level. The caller frees the array. */
double *benchmark_curve(const Benchmark *benchmark, const Design *design, const CurveRequest *request);

/* The mean of those over the benchmarks that have a speedup to find, of which there must be one. */
double *outcomes_curve(const Outcomes *outcomes, const CurveRequest *request);

/* The median over seeds of the executions to within 5% of the best, where a miss counts as the budget plus one. */
double benchmark_executions(const Benchmark *benchmark, const Design *design, size_t search);

/* Whether it is in the group, where "all" holds every benchmark. */
bool benchmark_is_in(const Benchmark *benchmark, const char *group);
