/* Ratios near 1 over the steps 0, 1, 2 and so on. */
#pragma once

#include "plot/figure.h"

typedef struct {
    const char *name;
    Hue colour;
    bool is_dashed;       /* and without points: a fit or a level, not a measurement at each step */
    const double *ratios; /* one for each step */
} LineSeries;

typedef struct {
    Caption caption;
    const char *step_title, *ratio_title;
    size_t steps; /* at least two */
    const LineSeries *series;
    size_t series_count; /* at least one */
} LineChart;

/* Writes STEM.svg and STEM.pdf. */
bool line_chart_draw(const LineChart *chart, const char *stem, GError **error);
