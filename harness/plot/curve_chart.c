#include "plot/curve_chart.h"

#include <math.h>

enum { NAME_LETTERS = 20, AXIS_LETTERS = 60 };

/* In points. */
static const double LEFT = 76;
static const double PLOT_WIDTH = 470;
static const double PLOT_HEIGHT = 280;
static const double AXIS_HEIGHT = 46;
static const double KEY_WIDTH = 150;

/* 1, 2 and 5 in each decade, or only 1 where there are many. */
static void define_ticks(Figure *figure, double least, double most)
{
    static const double steps[] = {1, 2, 5};
    g_autoptr(GArray) ticks = g_array_new(false, false, sizeof(double));
    for (int decade = (int)floor(log10(least)); decade <= (int)ceil(log10(most)); decade++)
        for (size_t i = 0; i < (most / least > 1e4 ? 1 : G_N_ELEMENTS(steps)); i++) {
            const double tick = steps[i] * pow(10, decade);
            if (tick >= least && tick <= most)
                g_array_append_val(ticks, tick);
        }
    if (ticks->len == 0)
        g_array_append_val(ticks, least);
    figure_numbers(figure, "tick", (const double *)(void *)ticks->data, ticks->len);
}

bool curve_chart_draw(const CurveChart *chart, const char *stem, GError **error)
{
    const double top = FIGURE_HEAD + 6, bottom = top + PLOT_HEIGHT;
    g_autoptr(Figure) figure =
        figure_new(&chart->caption, LEFT + PLOT_WIDTH + KEY_WIDTH, bottom + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, LEFT, top, LEFT + PLOT_WIDTH, bottom);
    figure_number(figure, "is_ordered", chart->is_ordered);
    figure_text(figure, "cost_title", chart->cost_title, AXIS_LETTERS);
    figure_text(figure, "share_title", chart->share_title, AXIS_LETTERS);
    figure_text(figure, "key_title", chart->key_title, NAME_LETTERS);
    figure_numbers(figure, "cost", chart->costs, chart->cost_count);
    define_ticks(figure, chart->costs[0], chart->costs[chart->cost_count - 1]);
    figure_array(figure, "name", chart->curve_count);
    figure_array(figure, "colour", chart->curve_count);
    figure_array(figure, "share", chart->curve_count * chart->cost_count);
    for (size_t i = 0; i < chart->curve_count; i++) {
        figure_text_at(figure, "name", i, chart->curves[i].name, NAME_LETTERS);
        figure_number_at(figure, "colour", i, chart->curves[i].colour + 1);
        for (size_t at = 0; at < chart->cost_count; at++)
            figure_number_at(figure, "share", i * chart->cost_count + at, chart->curves[i].shares[at]);
    }
    return figure_draw(figure, "harness/plot/curve_chart.gp", stem, error);
}
