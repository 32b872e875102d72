/* Loops over counters and over their tiles, and plain scalar bodies. */
#pragma once

#include "nest/emit/bounds.h"

/* A loop's bounds, which are only borrowed. Its end stays simple, for the reader and for the compiler's vectoriser. */
const char *value_text(Writer *writer, isl_pw_aff *value);
const char *end_text(Writer *writer, const GPtrArray *statements, unsigned depth, isl_pw_aff *end);

/* Opens a loop over the counter's values within the windows; over its tiles if `tiled_band` is not NULL. */
bool open_counter(Writer *writer, const GPtrArray *statements, unsigned depth, const Band *tiled_band);

/* One iteration, at the starts of the windows. A test that the context answers is left out. */
void write_scalar_iteration(Writer *writer, const Part *part, bool is_copy);

/* Stretches of [begin, end), each `length` long and `step` after the last. */
typedef struct {
    const char *stem, *begin, *end, *length, *step;
} Sweep;

/* Opens a loop over them, and returns one. Its ends are named like stem and stem_end. */
Window open_sweep(Writer *writer, const Sweep *sweep);

/* A band's loops from `position` in the transformation's order on, neither tiled nor jammed. */
void write_plain_loops(Writer *writer, const Part *part, const Transform *transform, unsigned position);

/* Declares a constant in the preamble: the knob at `index` if the request has it, and otherwise `value`. */
const char *declare_knob(Writer *writer, const char *stem, unsigned index, unsigned value);

/* The constant in the preamble that holds a loop's tile size. */
const char *tile_size_name(Writer *writer, const Band *band, unsigned loop);

/* Opens a loop over the tiles of [begin, end) and sets the counter's window to one of them. */
void open_tile_loop(Writer *writer, const Band *band, unsigned loop, const char *begin, const char *end);

/* Declares a variable for successive loops over the counter at `depth` to share, and gives its range, with the text of
 * the range's end. The result has no base if the range is always empty. */
Point declare_counter(Writer *writer, const GPtrArray *statements, unsigned depth, Range *range, const char **end);

/* Opens a loop over [begin, end) and places the counter at `depth` on its variable. */
void open_point_loop(Writer *writer, const GPtrArray *statements, unsigned depth, const char *begin, const char *end);
