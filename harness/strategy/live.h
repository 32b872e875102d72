/* A search with the clock as its evaluator: each point is built, verified, timed and entered in the journal. */
#pragma once

#include "strategy/strategy.h"

/* Spent when either is reached. */
typedef struct {
    double executions;
    double seconds;
} Budget;

/* The request's executions and seconds if it has either. Otherwise `usual`, with longer for a kernel whose calls are
 * slow, but so that a search ends within a minute and 20 calls. */
Budget live_budget(const StrategyRequest *request, Budget usual);

/* The first member of a strategy's own struct. */
typedef struct Live Live;
struct Live {
    Evaluator evaluator; /* live_search's own, like the last group of fields */

    Variant (*variant_at)(Live *self, size_t point);
    char *(*describe)(Live *self, size_t point);
    const Strategy *strategy; /* whose short name is the search's */
    const StrategyRequest *request;
    unsigned band; /* tells apart a strategy's searches of one kernel */
    Budget budget;
    Progress *progress;

    size_t executions, failures;
    double started_seconds;
    const char *fingerprint;
};

/* A search for a share of the whole's budget, with its strategy and request. */
Live live_part(const Live *whole, unsigned number, double share, Progress *progress);

/* Takes the space and the starts from `search`, and goes on from what the request's journal holds. The pick is NO_POINT
 * if no point ran. A pending interrupt ends it. */
bool live_search(Live *live, SearchRequest search, size_t *pick, GError **error);
