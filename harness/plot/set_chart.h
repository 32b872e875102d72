/* Cache sets over time: a strip for each, with a row for each way and a labelled cell for each operation. */
#pragma once

#include "plot/figure.h"

typedef struct {
    unsigned way;
    Hue colour;
    bool is_hit;           /* drawn hollow */
    const char *operation; /* over the target */
    const char *target;
} SetCell;

typedef struct {
    const char *heading;
    const SetCell *cells; /* from left to right */
    size_t count;
} SetStrip;

typedef struct {
    Caption caption;
    const SetStrip *strips;
    size_t count; /* at least one, with at least one cell */
} SetChart;

/* Writes STEM.svg and STEM.pdf. Only ways that some cell is in are drawn. */
bool set_chart_draw(const SetChart *chart, const char *stem, GError **error);
