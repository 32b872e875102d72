/* What all searches share while they run: the record of executions, the incumbent and the models' answers. */
#pragma once

#include "search/search.h"

/* How many times the incumbent's time a run may take before it is hopeless. */
#define CUTOFF_SLACK 1.6

/* All the executions of one point. */
typedef struct {
    size_t point;
    Outcome outcome; /* failed if any did; otherwise ran if any did */
    double seconds;  /* if it ran, a low quantile of its times, since noise mostly adds; otherwise as in Execution */
    GArray *times;   /* of each execution, infinite unless it ran */
} PointResult;

struct Searcher {
    const Space *space;
    Evaluator *evaluator;
    SearchSettings settings;
    GRand *random;
    GArray *history;      /* SearchStep */
    GArray *results;      /* PointResult, in the order of their first executions */
    unsigned *numbers;    /* for each point, its place in `results` counted from 1, or 0 */
    unsigned start_count; /* how many of the first results are the request's starts */

    double *hit_rates, *working_sets; /* NaN until asked for */
    SearchStep tally;
    gint64 thinking_since;
};

/* Takes in the request's past executions. */
void searcher_init(Searcher *searcher, const SearchRequest *request);
void searcher_clear(Searcher *searcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Searcher, searcher_clear)

void searcher_prepare(Searcher *searcher, const size_t *points, size_t count);
bool searcher_execute(Searcher *searcher, size_t point, double cutoff_seconds, GError **error);
double searcher_spent(const Searcher *searcher);

double searcher_hit_rate(Searcher *searcher, size_t point);
double searcher_working_set_share(Searcher *searcher, size_t point);

/* NULL for a point that has not been executed. Valid until the next execution. */
const PointResult *searcher_result(const Searcher *searcher, size_t point);

/* The best of many noisy times is partly luck, so the leaders run again while the budget lasts. */
bool searcher_race(Searcher *searcher, GError **error);

/* The searches of the registry. */
bool search_eo(Searcher *searcher, GError **error);
bool search_exec_cs(Searcher *searcher, GError **error);
bool search_exec_cm(Searcher *searcher, GError **error);
bool search_mod_cs1(Searcher *searcher, GError **error);
bool search_mod_cs2(Searcher *searcher, GError **error);
bool search_mod_cm(Searcher *searcher, GError **error);
bool search_auto(Searcher *searcher, GError **error);
