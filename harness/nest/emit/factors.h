/* Factors: values such as alpha * A[i][k] that all lanes of a packed register tile share, and that take arithmetic.
 * They go in a panel once for each strip of rows, rather than being worked out again in each of its tiles. */
#pragma once

#include "nest/emit/register_tile.h"

/* Fills in tiling->factors. `longest` is the most iterations that the innermost loop's tile can have. */
void factors_allocate(Tiling *tiling, const char *longest);

void write_factors(const Tiling *tiling, const Shape *shape);

/* The element that holds the expression for a row of the shape, in the current iteration; NULL if it is no factor. */
const char *print_factor(const Tiling *tiling, const Shape *shape, unsigned row, const Expression *expression);
