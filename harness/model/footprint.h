/* How much data a box of iterations touches. */
#pragma once

#include "nest/band.h"

/* The bytes, in whole lines, that lengths[loop] consecutive iterations of each loop touch. Operands of one array that
 * move alike, as in a stencil, count once. */
double footprint_bytes(const Band *band, const double lengths[MAX_DEPTH], unsigned line_bytes);

/* How many lines long its stretches of consecutive memory are, on average. */
double footprint_run_lines(const Band *band, const double lengths[MAX_DEPTH], unsigned line_bytes);

/* How much of a row of an array they span. */
double footprint_row_bytes(const Band *band, const Operand *operand, const double lengths[MAX_DEPTH]);

/* The bytes of the elements that they touch in each operand that moves with `innermost`, and a line for each other. */
double footprint_working_set(const Band *band, const double lengths[MAX_DEPTH], unsigned innermost,
                             unsigned line_bytes);
