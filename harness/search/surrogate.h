/* What a search has learnt of a space, as the prior of a Gaussian process over its traits.
 *
 * A few dozen executions cannot settle how much each trait matters, and the likeliest weights are then overconfident.
 * So weights are drawn from their posterior, by a Markov chain that goes on from one draw to the next. */
#pragma once

#include "search/forecast.h"

typedef struct {
    Prior prior; /* the last one drawn */
    GRand *random;
    double weight_scale;
    unsigned turn;
} Surrogate;

/* Both must outlive it. */
Surrogate surrogate_new(const GArray *traits, GRand *random);
void surrogate_clear(Surrogate *surrogate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Surrogate, surrogate_clear)

/* Its cost grows with the cube of the count. */
void surrogate_draw(Surrogate *surrogate, const Observation *observations, unsigned count);
