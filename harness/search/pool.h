/* The points that a surrogate weighs in one step, so that a step costs the same in a space of any size: the
 * incumbent's neighbours, the last step's runners-up, and a fresh random sample. A small space is taken whole. */
#pragma once

#include "search/traits.h"

typedef struct {
    Searcher *searcher;
    const GArray *traits;
    GArray *points;     /* size_t; none has been executed */
    GArray *runners_up; /* size_t; the caller's to fill */

    GArray *neighbours; /* size_t */
    size_t centre;
    unsigned *rounds; /* for each point, the last in which it was taken */
    unsigned round;
} Pool;

Pool pool_new(Searcher *searcher, const GArray *traits);
void pool_clear(Pool *pool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pool, pool_clear)

/* Leaves `points` empty only if every point has been executed. */
void pool_refill(Pool *pool);
