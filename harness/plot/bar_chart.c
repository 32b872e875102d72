#include "plot/bar_chart.h"

#include <math.h>

enum { NAME_LETTERS = 44, HEADING_LETTERS = 90 };

/* In points. */
static const double ROW_HEIGHT = 21;
static const double AXIS_WIDTH = 380;
static const double AXIS_HEIGHT = 46;

/* Neither one wild trial nor one wild bar should squeeze all the others. */
static double axis_end(const BarChart *chart)
{
    enum { WILD_FACTOR = 5, LEAST_OTHERS = 3 };
    double longest = 0, second = 0;
    size_t bars = 0;
    for (const Bar *bar = chart->rows; bar < chart->rows + chart->count; bar++) {
        if (!isfinite(bar->value))
            continue;
        const double end = isnan(bar->high) ? bar->value : fmin(bar->high, 1.25 * bar->value);
        second = fmax(second, fmin(longest, end));
        longest = fmax(longest, end);
        bars++;
    }
    const double end = bars > LEAST_OTHERS && longest > (double)WILD_FACTOR * second ? 1.3 * second : 1.02 * longest;
    return end > 0 ? end : 1;
}

static void define_bars(Figure *figure, const BarChart *chart)
{
    static const char *const arrays[] = {"name",  "is_heading", "colour",  "value",
                                         "lower", "upper",      "figures", "remark"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        figure_array(figure, arrays[i], chart->count);
    for (size_t i = 0; i < chart->count; i++) {
        const Bar *bar = &chart->rows[i];
        figure_number_at(figure, "is_heading", i, bar->is_heading);
        figure_text_at(figure, "name", i, bar->name, bar->is_heading ? HEADING_LETTERS : NAME_LETTERS);
        figure_number_at(figure, "colour", i, bar->colour + 1);
        figure_number_at(figure, "value", i, bar->value);
        figure_number_at(figure, "lower", i, bar->low);
        figure_number_at(figure, "upper", i, bar->high);
        figure_text_at(figure, "figures", i, bar->figures, NAME_LETTERS);
        figure_text_at(figure, "remark", i, bar->remark, NAME_LETTERS);
    }
    figure_number(figure, "most", axis_end(chart));
}

bool bar_chart_draw(const BarChart *chart, const char *stem, GError **error)
{
    double names = 0, figures = 0, remarks = 0;
    for (const Bar *bar = chart->rows; bar < chart->rows + chart->count; bar++) {
        names = fmax(names, bar->is_heading ? 0 : figure_text_width(bar->name, NAME_LETTERS));
        figures = fmax(figures, figure_text_width(bar->figures, NAME_LETTERS));
        remarks = fmax(remarks, figure_text_width(bar->remark, NAME_LETTERS));
    }
    const double left = names + 3 * FIGURE_EDGE, right = left + AXIS_WIDTH;
    const double figures_end = right + FIGURE_EDGE + figures, bottom = FIGURE_HEAD + ROW_HEIGHT * (double)chart->count;
    g_autoptr(Figure) figure =
        figure_new(&chart->caption, figures_end + remarks + 2 * FIGURE_EDGE, bottom + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, left, FIGURE_HEAD, right, bottom);
    figure_number(figure, "figures_edge", figures_end);
    figure_text(figure, "axis_title", chart->axis_title, HEADING_LETTERS);
    define_bars(figure, chart);
    return figure_draw(figure, "harness/plot/bar_chart.gp", stem, error);
}
