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
    float *values; /* for each point */
    Belief belief;
} Trait;

/* A GArray of Trait. Asks the models about every point. */
GArray *traits_of(Searcher *searcher);
