/* How far each search got on one benchmark, as it was measured and as it might have been.
 *
 * Draw 0 is the run itself. Each further draw, up to REDRAWS, takes the seeds with replacement and gives every time a
 * new error as large as the benchmark's noise. */
#pragma once

#include "study/search/design.h"

enum { REDRAWS = 200 };

/* A search finding a faster point. */
typedef struct {
    double seed;
    double executions, spent_seconds; /* until then */
    double seconds;                   /* of the point */
} Find;

typedef struct {
    const Design *design;
    const char *name, *group;
    size_t row; /* of SUITE-benchmarks.csv */
    double original_seconds, best_seconds, noise;
    bool has_speedup; /* the original is not already within 5% of the best */

    /* For each of the design's searches: its finds by seed and then in order, and where each seed's begin and end. */
    GArray *finds[SEARCH_COUNT];
    guint *starts[SEARCH_COUNT];
    struct Luck *luck;
} Benchmark;

/* Fills in the rest of a benchmark that has its first group of fields, from its file of replays. */
bool benchmark_read(Benchmark *benchmark, const char *path, GError **error);
void benchmark_clear(void *data);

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
double *benchmark_curve(const Benchmark *benchmark, unsigned draw, const CurveRequest *request);

/* The median over seeds of the executions to within 5% of the best, where a miss counts as the budget plus one. */
double benchmark_executions(const Benchmark *benchmark, unsigned draw, size_t search);

/* Whether that is no count of executions, because too many of the seeds never got there. */
bool benchmark_is_missed(const Benchmark *benchmark, size_t search);

/* Whether it is in the group, where "all" holds every benchmark. */
bool benchmark_is_in(const Benchmark *benchmark, const char *group);
