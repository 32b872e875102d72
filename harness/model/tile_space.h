/* The space of Knijnenburg, Kisuki and Gallivan, "Cache Models for Iterative Compilation": a square tile over a band's
 * two innermost loops, and unroll-and-jam of the outermost loop that dependences let stand inside the tiles. */
#pragma once

#include "nest/transform.h"

enum { TILE_SPACE_TILES = 100, TILE_SPACE_UNROLLS = 20 };

/* Proves every point legal, and gives what they have in common. Fails with the line and the reason. */
bool tile_space_of(const Band *band, const char *path, Transform *common, GError **error);

Transform tile_space_point(const Transform *common, unsigned tile, unsigned unroll);
