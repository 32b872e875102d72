/* The shape of the iterations that a band's register tiles must cover, for fixed loops outside its tiles. */
#pragma once

#include "nest/transform.h"

typedef enum {
    OUTLINE_BOX,     /* each loop runs over one interval, whatever the others do */
    OUTLINE_COLUMNS, /* a box, but for the vector loop, which depends on the row: C[i][j] for j <= i */
    OUTLINE_DEPTH,   /* a box, but for the one loop inside the tile, which depends on the row: a sum over k < i */
    OUTLINE_OTHER,
} Outline;

/* For the middle two, `slope` (which may be NULL) gets the constraints that cut the box, on the statements' space. */
Outline outline_of(const Band *band, const Transform *transform, isl_set **slope);
