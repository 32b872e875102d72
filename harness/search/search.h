/* A search asks for points of a space and is told their cost. It does not know what the points are. */
#pragma once

#include "base/error.h"

typedef struct {
    size_t points;
    unsigned parameters;
    const double *values;     /* [point * parameters + parameter] */
    const double *estimates;  /* of each point's cost, in any unit */
    const unsigned *families; /* the estimates' error is alike within a family */
    const unsigned *builds;   /* a point is cheap to execute once another of its build has been */
} Space;

typedef struct Evaluator Evaluator;
struct Evaluator {
    /* Announces points that will be executed next, so that they can be built side by side. */
    void (*prepare)(Evaluator *self, const size_t *points, size_t count);
    /* Gives infinity for a point that fails or takes over `cutoff_seconds`. An error ends the search. */
    bool (*execute)(Evaluator *self, size_t point, double cutoff_seconds, double *seconds, GError **error);
    /* The share of the budget that is spent, which may pass 1. */
    double (*spent)(Evaluator *self);
};

/* Tries the most promising families, then the builds of the best, then the neighbours of the best points, and races the
 * leaders. The `starts` are executed first, whatever the budget. */
bool search_descend(const Space *space, Evaluator *evaluator, const size_t *starts, size_t start_count, size_t *best,
                    GError **error);
