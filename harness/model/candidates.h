/* The legal transformations of a band that are worth measuring, derived from its operands' reuse. */
#pragma once

#include "model/cost.h"

typedef struct {
    Transform transform;
    unsigned family; /* candidates of one family give each loop the same role */
    unsigned build;  /* those of one build differ only in their tile sizes */
    double cycles;   /* estimated */
} Candidate;

/* The first leaves the band as it is. The band must have a loop. */
GArray *band_candidates(const Setting *setting);
