/* Chooses which sites prefetch, and how far from their own addresses, so as to cover a trace's misses cheaply. */
#pragma once

#include "strategy/preload_trace.h"
#include "vliw/compile.h"

/* Sets `prefetches` and `ahead_bytes` of the sites that pay, and says whether any does. The simulation is the one
 * that was traced. */
bool preload_cover(const MissTrace *trace, const Image *image, const Simulation *simulation, const VliwMachine *machine,
                   SiteDistance *distances);
