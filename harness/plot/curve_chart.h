/* Shares from 0 to 1 that grow with a cost, on a logarithmic axis of costs. */
#pragma once

#include "plot/figure.h"

enum { CURVE_COLOURS = 7 };

typedef struct {
    const char *name;
    unsigned colour;      /* below CURVE_COLOURS */
    const double *shares; /* one for each cost */
} Curve;

typedef struct {
    Caption caption;
    const char *cost_title, *share_title, *key_title;
    bool is_ordered; /* the colours run from dark to light; otherwise they differ in hue and dash, the last boldest */
    const double *costs; /* at least two, positive and rising */
    size_t cost_count;
    const Curve *curves; /* at least one */
    size_t curve_count;
} CurveChart;

/* Writes STEM.svg and STEM.pdf. */
bool curve_chart_draw(const CurveChart *chart, const char *stem, GError **error);
