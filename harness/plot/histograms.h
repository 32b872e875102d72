/* A grid of histograms over the same bins, each with two series side by side. */
#pragma once

#include "plot/figure.h"

enum { HISTOGRAM_SERIES = 2 };

typedef struct {
    Caption caption;
    const char *bin_title;
    const char *series_names[HISTOGRAM_SERIES];
    const char *const *row_names, *const *column_names, *const *bin_names;
    size_t rows, columns, bins; /* each at least one */
    const double *percents;     /* by row, column, bin and series; NAN draws nothing */
} Histograms;

/* Writes STEM.svg and STEM.pdf. */
bool histograms_draw(const Histograms *chart, const char *stem, GError **error);
