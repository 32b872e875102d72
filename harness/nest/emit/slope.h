/* Register tiles over a triangle, or any other box that a slope cuts; see outline.h. */
#pragma once

#include "nest/emit/registers.h"

/* OUTLINE_DEPTH: finds the stretches of the innermost loop for a strip of rows, inside an `if` where it may have none.
 * False if it never has any. */
bool slope_open_rows(const Tiling *tiling, Shape *shape);

/* Opens an `if` for the current row's running at the current iteration. False if it never does. */
bool slope_open_row(const Tiling *tiling);

/* OUTLINE_COLUMNS: opens an `if` for the tile's holding any of the band, or returns false if it never does. A tile that
 * the slope crosses works on local copies of its residents, so that it touches no element outside the band. */
bool slope_open_tile(Registers *registers);

/* Copies back what the band wrote. */
void slope_finish_tile(const Registers *registers);
