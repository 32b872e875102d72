/* The points that a surrogate weighs in one round, so that a round costs the same in a space of any size: the
 * incumbent's neighbours, the last round's most promising, and a fresh random sample. A small space is taken whole. */
#pragma once

#include "search/traits.h"

typedef struct {
    Searcher *searcher;
    const GArray *traits;
    GArray *points; /* size_t; none has been executed */

    GArray *gains;      /* float */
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

/* Says what each of `points` promises, so that the best stay for the next refill. */
void pool_rate(Pool *pool, const float *gains);
