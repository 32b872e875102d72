/* Speedups with their intervals against a size in bytes, both on logarithmic axes, with some sizes marked. */
#pragma once

#include "plot/figure.h"

typedef struct {
    double bytes;
    double speedup, low, high; /* each may be NAN */
} SizePoint;

typedef struct {
    const char *name;
    Hue colour;
    const SizePoint *points; /* as many as the chart has sizes, rising */
} SizeSeries;

typedef struct {
    const char *name;
    double bytes;  /* a mark outside the sizes is left out */
    bool is_keyed; /* dashed, coloured and named in the key; otherwise grey, with its name on top */
    Hue colour;    /* if keyed */
} SizeMark;

typedef struct {
    Caption caption;
    const char *size_title, *speedup_title;
    size_t size_count; /* at least one, as are the series */
    const SizeSeries *series;
    size_t series_count;
    const SizeMark *marks;
    size_t mark_count;
} SizeChart;

/* Writes STEM.svg and STEM.pdf. */
bool size_chart_draw(const SizeChart *chart, const char *stem, GError **error);
