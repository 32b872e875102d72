/* Seeded random C functions of loop nests, and random transformations of them. */
#pragma once

#include "nest/transform.h"

/* Each function has these parameters, and stays within RANDOM_NEST_WIDTH squared elements of each array if w is that
 * width and n and m are no larger than RANDOM_NEST_SIZE. */
#define RANDOM_NEST_PARAMETERS "int n, int m, int w, T A[][w], T B[][w], T C[][w], T *x, T *y, T *f"
enum { RANDOM_NEST_SIZE = 43, RANDOM_NEST_WIDTH = 101, RANDOM_NEST_ARRAYS = 6 };

/* `type` becomes T. */
char *random_nest(GRand *random, const char *name, ValueType *type);

/* Well formed, but not always legal. */
Transform random_transform(GRand *random, const Band *band, bool with_vectors);
