/* A rough estimate of a transformed band's cycles, from its registers, ports and cache traffic. It only decides what a
 * search measures first. */
#pragma once

#include "nest/lanes.h"
#include "platform/topology.h"

/* A band at given sizes on a given core. */
typedef struct {
    const Band *band;
    double extents[MAX_DEPTH];
    Caches caches;
    unsigned vector_bytes, vector_registers;
    unsigned threads;  /* that may share it; 0 for one */
    bool reassociates; /* sums may change their order */
} Setting;

/* In both, `lanes` has an entry for each operand if the transformation has vectors. */
double cost_cycles(const Setting *setting, const Transform *transform, const Lanes *lanes);
unsigned cost_registers(const Band *band, const Transform *transform, const Lanes *lanes);
