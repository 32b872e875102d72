/* The original's output, and how far from it rounding alone can take a variant's. docs/measuring.md states the bound.
 */
#pragma once

#include "trial/launch.h"

typedef struct Reference Reference;

/* The arguments must outlive the result. The bound starts at its tightest, as if nothing had been rounded but the
 * results themselves. */
Reference *reference_new(const Kernel *kernel, const Plan *plan, const Launch *inputs, const Launch *expected);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* Whether the original left a result at all. */
bool reference_has_effect(const Reference *reference);

/* Names the first NaN that the original made, or with `or_infinity` the first value that is not finite; else NULL. */
char *reference_find_nan(const Reference *reference, bool or_infinity);

/* Each widens the bound by what disturbed runs of the original show of its own rounding errors. */
void reference_learn_nudged(Reference *reference, const Launch *nudged);
void reference_learn_directed(Reference *reference, const Launch *upward, const Launch *downward);

/* Whether the bound has grown so wide, against the values themselves, that it would let real errors through. */
bool reference_is_loose(const Reference *reference);

/* Whether rounding alone decides some element's leading digits, as where a matrix has no full rank. A few disturbed
 * runs then cannot bound it. */
bool reference_is_chaotic(const Reference *reference);

/* Where `got` first leaves the bound, or with `is_exact` differs at all; NULL if it does not. */
char *reference_find_difference(const Reference *reference, const Launch *got, bool is_exact);
