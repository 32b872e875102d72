/* The evaluator of live tuning: it emits, builds, verifies and times the candidates for one band of a rewrite, while
 * the other bands keep their transformations. */
#pragma once

#include "model/candidates.h"
#include "search/search.h"
#include "strategy/rewrite.h"

/* Spent when either is reached. */
typedef struct {
    double executions;
    double seconds;
} Budget;

typedef struct {
    Evaluator evaluator;
    const StrategyRequest *request;
    Rewrite *rewrite;
    unsigned band;
    const GArray *candidates; /* the points */
    Budget budget;
    Progress *progress;

    unsigned executions;
    gint64 started;
    GHashTable *texts; /* by build */
} Live;

/* Starts the clock. The fields above `executions` are the caller's to set first. */
void live_start(Live *live);
void live_clear(Live *live);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Live, live_clear)
