/* Speedups as points with their intervals on a logarithmic axis, each over the noise floor of its comparison. */
#pragma once

#include "plot/figure.h"

typedef struct {
    const char *name;
    double speedup;      /* NAN for a row that has only its remark */
    double low, high;    /* NAN if there is no interval */
    double noise;        /* the floor reaches this far from 1 each way; NAN if unknown */
    bool is_decided;     /* drawn solid and in colour; otherwise hollow and grey */
    const char *figures; /* to the right of the axis, such as the numbers in full */
    const char *remark;  /* further right, such as the verdict */
} SpeedupRow;

typedef struct {
    Caption caption;
    const char *axis_title;
    const SpeedupRow *rows;
    size_t count; /* at least one */
    bool is_time; /* the values are times relative to the baseline's, so that less is better */
} SpeedupChart;

/* Writes STEM.svg and STEM.pdf. */
bool speedup_chart_draw(const SpeedupChart *chart, const char *stem, GError **error);
