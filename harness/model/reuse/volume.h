/* The bytes, in whole lines, that a union of shapes in one block covers.
 *
 * Where lines begin is not known, so a stretch of memory counts as the lines that it spans on average. */
#pragma once

#include "model/reuse/polytope.h"

/* Elements: the points of an ordered polytope of axes that are also on a grid. */
typedef struct {
    Polytope bounds;
    long steps[MAX_AXES];     /* of the grid, at least 1 */
    double origins[MAX_AXES]; /* a point of it */
} Shape;

/* The axes are those with a pitch. Each shape that is examined costs fuel; without any, the rest is left out. */
const Quantity *volume_bytes(Arena *arena, const GPtrArray *shapes, const Quantity *const pitches[MAX_AXES],
                             unsigned line_bytes, long *fuel);
