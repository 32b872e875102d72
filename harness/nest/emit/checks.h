/* The run-time checks that choose between a region's new loops and its original ones. */
#pragma once

#include "nest/emit/writer.h"

/* Requires the sizes for which the form holds and there is work to do, and starts the context from them. */
void require_sizes(Writer *writer);

/* Requires that nothing written overlaps anything else that the region touches. */
void require_disjoint(Writer *writer);
