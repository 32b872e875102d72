#include "plot/line_chart.h"

#include <math.h>

enum { NAME_LETTERS = 36, AXIS_LETTERS = 60 };

/* In points. */
static const double LEFT = 84, PLOT_WIDTH = 480, KEY_WIDTH = 300;
static const double TOP = FIGURE_HEAD + 6, PLOT_HEIGHT = 290, AXIS_HEIGHT = 46;

bool line_chart_draw(const LineChart *chart, const char *stem, GError **error)
{
    g_autoptr(Figure) figure =
        figure_new(&chart->caption, LEFT + PLOT_WIDTH + KEY_WIDTH, TOP + PLOT_HEIGHT + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, LEFT, TOP, LEFT + PLOT_WIDTH, TOP + PLOT_HEIGHT);
    figure_text(figure, "step_title", chart->step_title, AXIS_LETTERS);
    figure_text(figure, "ratio_title", chart->ratio_title, AXIS_LETTERS);
    figure_array(figure, "name", chart->series_count);
    figure_array(figure, "colour", chart->series_count);
    figure_array(figure, "is_dashed", chart->series_count);
    figure_array(figure, "ratio", chart->series_count * chart->steps);
    double low = 1, high = 1;
    for (size_t i = 0; i < chart->series_count; i++) {
        const LineSeries *series = &chart->series[i];
        figure_text_at(figure, "name", i, series->name, NAME_LETTERS);
        figure_number_at(figure, "colour", i, series->colour + 1);
        figure_number_at(figure, "is_dashed", i, series->is_dashed);
        for (size_t step = 0; step < chart->steps; step++) {
            figure_number_at(figure, "ratio", i * chart->steps + step, series->ratios[step]);
            low = fmin(low, series->ratios[step]);
            high = fmax(high, series->ratios[step]);
        }
    }
    figure_ratio_axis(figure, low, high);
    return figure_draw(figure, "harness/plot/line_chart.gp", stem, error);
}
