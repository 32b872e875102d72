/* The paper's genetic algorithm, apart from what its genes are put into and how they are timed. */
#pragma once

#include "layout/method.h"

typedef struct {
    unsigned site;
    unsigned bytes; /* from 1 */
} Gene;

typedef struct {
    GArray *genes;
    double seconds; /* NaN until it is timed; infinite if it failed */
} Individual;

typedef struct {
    GaSettings settings;
    unsigned site_count;
    GRand *random;
    GArray *individuals;
} Population;

/* Draws the first generation. */
Population population_new(const GaSettings *settings, unsigned site_count, guint32 seed);
void population_clear(Population *population);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Population, population_clear)

/* Puts the fastest first, and those that were not timed last. */
void population_rank(Population *population);

/* Replaces the worst of a ranked population with children and newcomers. Returns the place of the first of them. */
unsigned population_breed(Population *population);

/* Of a ranked population, leaving out those that failed or were not timed. */
GaGeneration population_summary(const Population *population);
