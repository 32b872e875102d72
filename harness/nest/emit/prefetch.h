/* Asking for what the next register tile needs while this one computes. Hardware prefetchers follow long streams, but
 * a tile starts many short ones. Addresses are worked out as integers, since they may lie beyond the array. */
#pragma once

#include "nest/emit/register_tile.h"

/* The current vector of a contiguous operand, one strip further along. */
void write_next_strip_prefetch(const Tiling *tiling, const Shape *shape, const Operand *operand);

/* For one iteration of the innermost loop: a share of the elements that the next strip of rows will broadcast. */
void write_next_rows_prefetch(const Tiling *tiling, const Shape *shape);

/* There too, for tiles that are too small to afford that: the panel, some lines ahead of `cursor`. */
void write_panel_prefetch(const Tiling *tiling, const Shape *shape, const char *cursor);

/* For a chunk of a loop that streams: the inputs that pass by once, some lines ahead and into the first level alone. */
void write_stream_prefetch(Writer *writer, const Band *band, const Transform *transform);
