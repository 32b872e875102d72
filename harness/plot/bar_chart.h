/* Amounts as bars from zero, a row each, with their intervals and in groups under headings. A bar
 * that dwarfs all others is broken off. */
#pragma once

#include "plot/figure.h"

typedef struct {
    const char *name;
    bool is_heading; /* of the rows that follow; it has only its name */
    Hue colour;
    double value; /* NAN for a row without a bar */
    double low, high;
    const char *figures; /* to the right of the axis, such as the value in full */
    const char *remark;  /* further right */
} Bar;

typedef struct {
    Caption caption;
    const char *axis_title;
    const Bar *rows;
    size_t count; /* at least one */
} BarChart;

/* Writes STEM.svg and STEM.pdf. */
bool bar_chart_draw(const BarChart *chart, const char *stem, GError **error);
