/* A space as its surrogate sees it: traits in which two points are near or far, and along which speed may rise. They
 * come from the parameters' values and from the models, never from a name. */
#pragma once

#include "search/searcher.h"

/* What is believed of a trait before anything has run. */
typedef struct {
    double weight; /* of a distance in it */
    /* The speed, as a share of the best, that comes with each unit of it, and the standard deviation of that. */
    double slope, slope_spread;
} Belief;

/* In a trait, two points lie the square of their values' difference apart, but at most 1. So values from 0 to 1 make a
 * scale, and whole numbers make labels. */
typedef struct {
    unsigned *level_of; /* each point; traits of one column follow each other and share this */
    size_t levels;
    float *values; /* by level */
    Belief belief;
} Trait;

/* A GArray of Trait. Unless the space has estimates, it asks the models about every point. */
GArray *traits_of(Searcher *searcher);

static inline const Trait *trait_at(const GArray *traits, unsigned index)
{
    return &g_array_index(traits, Trait, index);
}

static inline float trait_value(const Trait *trait, size_t point)
{
    return trait->values[trait->level_of[point]];
}
