#include "plot/speedup_chart.h"

#include <math.h>

enum { NAME_LETTERS = 44, AXIS_LETTERS = 56 };

/* In points. */
static const double ROW_HEIGHT = 24;
static const double AXIS_WIDTH = 400;
static const double AXIS_HEIGHT = 46;

static void define_rows(Figure *figure, const SpeedupChart *chart)
{
    static const char *const arrays[] = {"name",  "speedup",    "lower",   "upper",
                                         "noise", "is_decided", "figures", "remark"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        figure_array(figure, arrays[i], chart->count);
    double low = 1;
    double high = 1;
    for (size_t i = 0; i < chart->count; i++) {
        const SpeedupRow *row = &chart->rows[i];
        figure_text_at(figure, "name", i, row->name, NAME_LETTERS);
        figure_text_at(figure, "figures", i, row->figures, NAME_LETTERS);
        figure_text_at(figure, "remark", i, row->remark, NAME_LETTERS);
        figure_number_at(figure, "speedup", i, row->speedup);
        figure_number_at(figure, "lower", i, row->low);
        figure_number_at(figure, "upper", i, row->high);
        figure_number_at(figure, "noise", i, row->noise);
        figure_number_at(figure, "is_decided", i, row->is_decided);
        /* fmin and fmax pass over a NAN. */
        low = fmin(fmin(low, 1 / (1 + row->noise)), fmin(row->speedup, row->low));
        high = fmax(fmax(high, 1 + row->noise), fmax(row->speedup, row->high));
    }
    figure_ratio_axis(figure, low, high);
}

bool speedup_chart_draw(const SpeedupChart *chart, const char *stem, GError **error)
{
    double name_width = 0;
    double figures_width = 0;
    double remark_width = 0;
    for (size_t i = 0; i < chart->count; i++) {
        name_width = fmax(name_width, figure_text_width(chart->rows[i].name, NAME_LETTERS));
        figures_width = fmax(figures_width, figure_text_width(chart->rows[i].figures, NAME_LETTERS));
        remark_width = fmax(remark_width, figure_text_width(chart->rows[i].remark, NAME_LETTERS));
    }
    double left = FIGURE_EDGE + name_width + FIGURE_EDGE;
    double right = left + AXIS_WIDTH;
    double remarks = right + FIGURE_EDGE + figures_width + FIGURE_EDGE;
    double bottom = FIGURE_HEAD + ROW_HEIGHT * (double)chart->count;

    g_autoptr(Figure) figure =
        figure_new(&chart->caption, remarks + remark_width + FIGURE_EDGE, bottom + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, left, FIGURE_HEAD, right, bottom);
    figure_number(figure, "remark_edge", remarks);
    figure_text(figure, "axis_title", chart->axis_title, AXIS_LETTERS);
    figure_number(figure, "is_time", chart->is_time);
    define_rows(figure, chart);
    return figure_draw(figure, "harness/plot/speedup_chart.gp", stem, error);
}
