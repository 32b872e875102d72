/* The forms of a band with non-temporal stores that are worth measuring. */
#pragma once

#include "model/cost.h"

/* Of Transform, all legal, with this loop innermost. There are none unless the band outgrows the caches and has
 * outputs that it writes once, in whole lines, without reading them. */
GArray *stream_candidates(const Setting *setting, unsigned innermost);
