/* The table evaluator: a search over a space whose every point has been measured. */
#pragma once

#include "base/progress.h"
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

typedef struct {
    double executions_to_target; /* infinite if it missed */
    double best_seconds;         /* infinite if nothing ran */
    unsigned executions;
    double thinking_seconds;
} ReplayResult;

/* A result for each of `seeds` seeds from the settings' own up, replayed on all cores. Fails as search_check does. */
ReplayResult *replay_seeds(const Replay *replay, const Search *search, const SearchSettings *settings, unsigned seeds,
                           Progress *progress, GError **error);

/* Of the executions to the target; infinite unless over half of the seeds reached it. */
double replay_median(const ReplayResult *results, unsigned seeds);

/* The chance that random search has reached the target after 1, 2, ... `executions` executions. */
double *replay_random_chances(const Replay *replay, size_t executions);

/* The executions after which that chance is a half, whatever the budget. */
size_t replay_random_median(const Replay *replay);
