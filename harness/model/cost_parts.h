/* What the halves of cost.h's model share: cost.c has vector code and the caches, and scalar_cost.c plain loops. */
#pragma once

#include "model/cost.h"

#include <math.h>

/* Typical of the cores of the last ten years. */
#define ARITHMETIC_PER_CYCLE 2.0
#define LOADS_PER_CYCLE 2.0
#define ARITHMETIC_LATENCY 4.0
#define UNALIGNED_LOAD 1.5 /* a wide load from an array often straddles two lines */
#define ADDRESS_REGISTERS 8

static inline double tile_length(const Setting *setting, const Transform *transform, unsigned loop)
{
    return transform->tiles[loop] > 0 ? fmin(transform->tiles[loop], setting->extents[loop]) : setting->extents[loop];
}

/* The arithmetic of one iteration, or of one vector of them. */
double band_operations(const Band *band, double lanes);

/* Of the whole band under a transformation without vectors, if its data were near. */
double scalar_cycles(const Setting *setting, const Transform *transform);
