/* Ratios over a dense grid of two whole-numbered parameters, as colours on a logarithmic scale. */
#pragma once

#include "plot/figure.h"

typedef struct {
    const char *title;
    const unsigned *values; /* at least one; they are spaced evenly whatever they are */
    size_t count;
} GridAxis;

typedef struct {
    Caption caption;
    GridAxis columns, rows;
    const char *scale_title;
    const double *ratios; /* row by row from the bottom; a NAN is left white */
    double near_best;     /* the largest ratio gets a ring, and those within this factor of it a dot */
} GridMap;

/* Writes STEM.svg and STEM.pdf. */
bool grid_map_draw(const GridMap *map, const char *stem, GError **error);
