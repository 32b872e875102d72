/* What the sampler knows of each level of a walk before it draws samples. Costs are in a probe's units of work. */
#pragma once

#include "model/probe.h"

typedef struct {
    double cost;       /* of one iteration in a window */
    long trips;        /* of a span, at most */
    long history;      /* how many iterations back a line may have been used last */
    bool is_oversized; /* an iteration has so many lines that none is taken to survive until the next */
} Stage;

typedef struct {
    Stage levels[MAX_LEVELS]; /* as far as the bottom */
    unsigned base;            /* the outermost level whose iterations are not much larger than the cache */
    unsigned bottom;          /* the outermost whose iterations are small enough to run in full */
} Stages;

/* Tries an iteration of each level on the probe, which must have stamps. */
Stages stages_plan(Probe *probe, const Walk *walk, const Span *root);
