/* A function's bundles as text, one to a line. */
#pragma once

#include "vliw/simulator.h"

/* Each line has the bundle's index, how often it ran in `simulation` (which may be NULL), its operations, and the
 * source lines of its accesses. A blank line comes before each region. */
void listing_append(GString *text, const Image *image, uint32_t function, const Simulation *simulation);
