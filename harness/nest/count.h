/* How much work a nest does. */
#pragma once

#include "nest/nest.h"

/* The number of points in a bounded set without parameters, which is only borrowed. Sums are taken in closed form, so
 * boxes and triangles of any size cost the same. NaN if the set is unbounded, or large and in need of divisions. */
double count_points(isl_set *set);

/* Floating-point additions, subtractions, multiplications, divisions and calls in all runs of the statement at
 * these sizes; NaN as above. One whose value serves several results, as `alpha * A[i][k]` serves a row, counts once. */
double count_operations(const Statement *statement, isl_set *sizes);
