/* One register tile: its loads, the loops inside it, its arithmetic and its stores. */
#pragma once

#include "nest/emit/writer.h"
#include "nest/lanes.h"
#include "nest/outline.h"

typedef struct Factor Factor;

/* What all the register tiles of a band share. */
typedef struct {
    Writer *writer;
    const Band *band;
    const Transform *transform;
    Window spans[MAX_DEPTH]; /* by loop: the current cache tile */
    Lanes *lanes;            /* by operand */
    const char **panels;     /* by operand: the name of its panel, if it is packed */
    const char **lines;      /* NULL, or by operand: the local array that takes its stores, if it is streamed */
    const Factor *factors;   /* NULL, or the first of a list; see factors.h */
    Outline outline;
    isl_set *slope; /* as outline_of gives it */
} Tiling;

/* Fills in `lanes`, leaves `panels` empty, and requires the types that the tiles will assume. */
void tiling_find_lanes(Tiling *tiling);

typedef struct {
    unsigned rows, vectors;
    Point row, column; /* of the first lane */
    /* NULL, or where the last vector starts. Lanes that it shares with earlier vectors are computed but not kept. */
    const Variable *edge;
    /* OUTLINE_DEPTH: some rows run from the first of these to the last, and all between the middle two. */
    Point stretches[4];
    const char **partial_sums; /* NULL, or as vector_statement.h declares them */
} Shape;

/* With `packed`, the tile only copies that operand to its panel. A panel holds each strip's vectors in the order of
 * the loops inside, so that it is read in one sweep. */
void write_register_tile(const Tiling *tiling, const Shape *shape, const Operand *packed);

/* Opens a plain loop over a loop's span. */
void open_span(const Tiling *tiling, unsigned loop);

/* Opens a loop over the rest of a span that takes `step` iterations while at least `needed` are left. */
void open_strips(const Tiling *tiling, unsigned loop, Point variable, unsigned needed, unsigned step);
