/* Sets of integer points between linear bounds whose constants are quantities.
 *
 * isl would split such a set into cases for all sizes, and cannot multiply them. Here the witnesses pick one case, so
 * Fourier-Motzkin elimination stays small and a question takes microseconds.
 */
#pragma once

#include "base/divisor.h"
#include "model/reuse/quantity.h"

/* The variables are an array's axes, then the counters of loops from the outermost. */
enum { MAX_AXES = 8, MAX_LOOPS = 16, VARIABLES = MAX_AXES + MAX_LOOPS, MAX_ROWS = 96 };

/* constant + the weighted sum of the variables */
typedef struct {
    long weights[VARIABLES];
    const Quantity *constant;
    int last; /* the last variable with a weight; polytope_add sets it */
} Linear;

/* Where every row is at least 0. Rows that do not fit are left out. */
typedef struct {
    unsigned count;
    bool is_empty; /* if it is false, that is not known yet */
    Linear *rows;  /* room for MAX_ROWS */
} Polytope;

typedef struct {
    const Quantity *at[VARIABLES];
} Point;

/* Puts in the point's values of the variables before `end`, where it has them. */
Linear linear_fix(const Linear *linear, const Point *point, unsigned end);

void polytope_add(Polytope *polytope, Linear row);
void polytope_add_equality(Polytope *polytope, const Linear *zero);
void polytope_equate(Polytope *polytope, unsigned variable, Linear value);
void polytope_bound(Polytope *polytope, unsigned variable, const Quantity *after, const Quantity *before); /* or NULL */

/* Adds rows until each variable is bounded in terms of those before it. The functions below need that. */
void polytope_order(Polytope *polytope);

/* Of a variable, where those before it are as in the point. False if it has no values there, or no end. */
bool polytope_range(const Polytope *polytope, unsigned variable, const Point *point, const Quantity **low,
                    const Quantity **high);

/* Completes a point with the variables [first, end), each as near as it can be to shares[variable] of the way through
 * its range. Without shares, that is the first point. It errs towards finding one. */
bool polytope_find(const Polytope *polytope, unsigned first, unsigned end, const double *shares, Point *point);
