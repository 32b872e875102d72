/* A Gaussian process over a space's traits, which predicts a point's speed as a share of the best so far.
 *
 * A few dozen executions cannot settle how much each trait matters, and the likeliest weights are then overconfident.
 * So weights are drawn from their posterior, by a Markov chain that goes on from one execution to the next. */
#pragma once

#include "search/traits.h"

/* Fitting grows with the cube of this. */
enum { SURROGATE_MAX_OBSERVATIONS = 64 };

typedef struct {
    size_t point;
    double speed;
    unsigned runs; /* more of them leave less noise */
} Observation;

typedef struct Surrogate Surrogate;

/* Both must outlive it. */
Surrogate *surrogate_new(const GArray *traits, GRand *random);
void surrogate_free(Surrogate *surrogate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Surrogate, surrogate_free)

/* Replaces what it knows. */
void surrogate_observe(Surrogate *surrogate, const Observation *observations, unsigned count);

/* Draws new weights. */
void surrogate_draw(Surrogate *surrogate);

typedef struct {
    size_t point;
    float speed, spread; /* the mean and the standard deviation */
} Prediction;

/* Fills in each one's speed and spread, under the last weights drawn. */
void surrogate_predict(const Surrogate *surrogate, Prediction *predictions, size_t count);
