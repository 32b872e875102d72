/* The figures of sweeps on the VLIW model, from their tables alone. */
#pragma once

#include "study/preload/tables.h"

typedef enum {
    FIGURE_DISTRIBUTION, /* the paper's Figures 1 and 2 */
    FIGURE_QUEUES,       /* its Figures 3 and 4 */
    FIGURE_DISTANCES,
    FIGURE_PRELOADED, /* its Figure 6 */
    MODEL_FIGURE_COUNT
} ModelFigure;

const char *model_figure_name(ModelFigure figure);
const char *model_figure_description(ModelFigure figure);

/* The tables must hold a workload. `note` goes at the foot. */
bool model_figure_draw(ModelFigure figure, const ModelTables *tables, const char *note, const char *stem,
                       GError **error);
