/* Wholes as bars made of their parts, a row each and in groups under headings. */
#pragma once

#include "plot/figure.h"

enum { STACK_MOST_PARTS = 6 };

typedef struct {
    const char *name;
    bool is_heading; /* of the rows that follow; it has only its name */
    double percents[STACK_MOST_PARTS];
    const char *figures; /* to the right of the axis */
    const char *remark;  /* further right */
} Stack;

typedef struct {
    Caption caption;
    const char *axis_title;
    const char *const *part_names;
    const Hue *part_colours;
    size_t part_count;
    const Stack *rows;
    size_t count; /* at least one */
} StackChart;

/* Writes STEM.svg and STEM.pdf. */
bool stack_chart_draw(const StackChart *chart, const char *stem, GError **error);
