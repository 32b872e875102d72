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
    /* Reshaping, or NULL: those under which it searches. Rows of the journal from under others are not taken. */
    const GPtrArray *reshapings;
    Budget budget;
    double deadline_seconds; /* by clock_seconds, of the whole that this is a part of; 0 for none */
    Progress *progress;

    size_t executions, failures;
    double started_seconds;
    const char *fingerprint;
    GHashTable *too_late; /* points that were announced when there was no time left to build them */
};

/* Whether a further part of it should not even start: it was interrupted, or earlier parts have overrun. */
bool live_is_over(const Live *whole);

/* A search for a share of the whole's budget, with its strategy, request and reshapings. */
Live live_part(const Live *whole, unsigned number, double share, Progress *progress);

/* Takes the space and the starts from `search`, and goes on from what the request's journal holds. The pick is NO_POINT
 * if no point ran. A pending interrupt ends it. */
bool live_search(Live *live, SearchRequest search, size_t *pick, GError **error);
