/* A heat map of ratios with labelled cells: blue above 1, vermilion below, on a logarithmic scale. */
#pragma once

#include "plot/figure.h"

typedef enum {
    HEAT_RATIO,   /* coloured by its ratio */
    HEAT_NEUTRAL, /* grey: measured, but not known to differ from 1 */
    HEAT_BLANK,   /* nothing was measured */
    HEAT_FAILED,  /* black */
    HEAT_MARKED,  /* blue, for a map that only picks cells out */
} HeatKind;

typedef struct {
    HeatKind kind;
    double ratio;
    char label[24];
    char small_print[32]; /* under the label, such as an interval */
} HeatCell;

typedef struct {
    Caption caption;
    const char *scale_title; /* NULL to leave the scale out */
    const char *const *row_names;
    const char *const *column_names;
    size_t rows, columns;             /* at least one of each */
    const HeatCell *cells;            /* row by row */
    const char *const *column_groups; /* written once over each run of columns that share one; may be NULL */
} HeatMap;

/* Writes STEM.svg and STEM.pdf. */
bool heat_map_draw(const HeatMap *map, const char *stem, GError **error);
