/* Scalar loops: the loops that a plan keeps, and bands permuted, tiled, and unrolled and jammed. */
#pragma once

#include "nest/emit/bounds.h"

/* A region's root, and all that is in it. */
void write_parts(Writer *writer, const Part *part);

/* A band's loops from `position` in the transformation's order on, neither tiled nor jammed. */
void write_plain_loops(Writer *writer, const Part *part, const Transform *transform, unsigned position);

/* The constant in the preamble that holds a loop's tile size. */
const char *tile_size_name(Writer *writer, const Band *band, unsigned loop);

/* Opens a loop over the tiles of [begin, end) and sets the counter's window to one of them. */
void open_tile_loop(Writer *writer, const Band *band, unsigned loop, const char *begin, const char *end);

/* Declares a variable for successive loops over the counter at `depth` to share, and gives its range, with the text of
 * the range's end. The result has no base if the range is always empty. */
Point declare_counter(Writer *writer, const GPtrArray *statements, unsigned depth, Range *range, const char **end);

/* Opens a loop over [begin, end) and places the counter at `depth` on its variable. */
void open_point_loop(Writer *writer, const GPtrArray *statements, unsigned depth, const char *begin, const char *end);
