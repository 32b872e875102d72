/* An evaluator for tests of searches: a table of times, with noise and cutoffs as a real clock has them. */
#pragma once

#include "search/search.h"

typedef struct {
    Evaluator evaluator;   /* simulated_search's own, like the last group of fields */
    const double *seconds; /* of each point; infinite for one that fails */
    unsigned budget;       /* executions */
    double noise;          /* a time is off by up to this share, either way */

    unsigned executions;
    GRand *random;
} SimulatedClock;

/* The history of the named search, which must not fail. The request's evaluator is the clock. */
GArray *simulated_search(const char *name, SimulatedClock clock, SearchRequest request);

/* The same, but interrupted after each of the first `interruptions` executions and resumed. */
GArray *simulated_search_resumed(const char *name, SimulatedClock clock, SearchRequest request, unsigned interruptions);

const Execution *execution_at(const GArray *history, unsigned step);
