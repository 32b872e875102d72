/* The table evaluator: a search over a space whose every point has been measured. */
#pragma once

#include "search/search.h"

/* A point is on target if it takes at most this many times the best one's time. */
#define REPLAY_TARGET 1.05

typedef struct {
    const Space *space;
    const double *seconds; /* of each point; infinite or NaN for one that failed */
    unsigned budget;       /* executions */
    double slack; /* the search ends at a point within this share of the best; at 0, nothing is left for it to find */
} Replay;

/* The history of one search, as from search_run. No point is cut short. Threads may replay one space side by side. */
GArray *replay_run(const Replay *replay, const Search *search, const SearchSettings *settings, GError **error);

/* Infinite if every point failed. */
double replay_best_seconds(const Replay *replay);

/* How many executions a history took to find a point of at most these seconds; infinite if it found none. */
double replay_executions_to(const GArray *history, double seconds);
