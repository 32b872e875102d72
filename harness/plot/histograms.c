#include "plot/histograms.h"

#include <math.h>

enum { NAME_LETTERS = 30, TITLE_LETTERS = 90 };

/* In points. */
static const double ROW_HEIGHT = 66, BIN_WIDTH = 36, HEADINGS_HEIGHT = 44, AXIS_HEIGHT = 44;

static void define_texts(Figure *figure, const char *name, const char *const *texts, size_t count)
{
    figure_array(figure, name, count);
    for (size_t i = 0; i < count; i++)
        figure_text_at(figure, name, i, texts[i], NAME_LETTERS);
}

bool histograms_draw(const Histograms *chart, const char *stem, GError **error)
{
    double names = 0;
    for (size_t row = 0; row < chart->rows; row++)
        names = fmax(names, figure_text_width(chart->row_names[row], NAME_LETTERS));
    const double left = names + 2 * FIGURE_EDGE, top = FIGURE_HEAD + HEADINGS_HEIGHT;
    const double right = left + BIN_WIDTH * (double)(chart->columns * (chart->bins + 1) - 1);
    const double bottom = top + ROW_HEIGHT * (double)chart->rows;
    g_autoptr(Figure) figure = figure_new(&chart->caption, right + FIGURE_EDGE, bottom + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, left, top, right, bottom);
    figure_text(figure, "bin_title", chart->bin_title, TITLE_LETTERS);
    define_texts(figure, "series_name", chart->series_names, HISTOGRAM_SERIES);
    define_texts(figure, "row_name", chart->row_names, chart->rows);
    define_texts(figure, "column_name", chart->column_names, chart->columns);
    define_texts(figure, "bin_name", chart->bin_names, chart->bins);
    figure_numbers(figure, "percent", chart->percents, chart->rows * chart->columns * chart->bins * HISTOGRAM_SERIES);
    return figure_draw(figure, "harness/plot/histograms.gp", stem, error);
}
