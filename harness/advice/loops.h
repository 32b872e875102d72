/* Reordering a sample's iterations: what the rules on loop order and on capacity share. Private to this folder. */
#pragma once

#include "advice/inquiry.h"

/* The tile of the inner loop, in compiled iterations, that does best, with its misses; 0 if none was tried. */
size_t best_tile(const Inquiry *inquiry, guint64 *best);

void advise_tile(Inquiry *inquiry, size_t tile, guint64 misses, const char *finding);
