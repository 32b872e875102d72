#include "plot/set_chart.h"

#include <math.h>

enum { CELL_LETTERS = 16, HEADING_LETTERS = 90 };

/* In points. */
static const double LEFT = 66, WAY_HEIGHT = 36, HEADING_HEIGHT = 30, LEAST_CELL_WIDTH = 54;

static size_t define_strip(Figure *figure, const SetStrip *strip, size_t first, double top)
{
    for (size_t step = 0; step < strip->count; step++) {
        const SetCell *cell = &strip->cells[step];
        /* A line stays until the next miss in its way. */
        size_t until = step + 1;
        while (until < strip->count && (strip->cells[until].way != cell->way || strip->cells[until].is_hit))
            until++;
        figure_number_at(figure, "step", first + step, (double)step);
        figure_number_at(figure, "until", first + step, (double)until);
        figure_number_at(figure, "cell_top", first + step, top + WAY_HEIGHT * cell->way);
        figure_number_at(figure, "colour", first + step, cell->colour + 1);
        figure_number_at(figure, "is_hit", first + step, cell->is_hit);
        figure_text_at(figure, "operation", first + step, cell->operation, CELL_LETTERS);
        figure_text_at(figure, "target", first + step, cell->target, CELL_LETTERS);
    }
    return first + strip->count;
}

bool set_chart_draw(const SetChart *chart, const char *stem, GError **error)
{
    size_t cells = 0, steps = 0;
    unsigned ways = 0;
    double cell_width = LEAST_CELL_WIDTH;
    for (const SetStrip *strip = chart->strips; strip < chart->strips + chart->count; strip++) {
        cells += strip->count;
        steps = MAX(steps, strip->count);
        for (const SetCell *cell = strip->cells; cell < strip->cells + strip->count; cell++) {
            ways = MAX(ways, cell->way + 1);
            cell_width = fmax(cell_width, figure_text_width(cell->target, CELL_LETTERS) + FIGURE_LETTER_WIDTH);
        }
    }
    const double strip_height = HEADING_HEIGHT + WAY_HEIGHT * ways, right = LEFT + cell_width * (double)steps;
    const double bottom = FIGURE_HEAD + strip_height * (double)chart->count;
    g_autoptr(Figure) figure = figure_new(&chart->caption, right + FIGURE_EDGE, bottom + FIGURE_EDGE + FIGURE_FOOT);
    figure_plot_area(figure, LEFT, FIGURE_HEAD, right, bottom);
    figure_number(figure, "steps", (double)steps);
    figure_number(figure, "ways", ways);
    figure_number(figure, "way_height", WAY_HEIGHT);
    static const char *const arrays[] = {"step", "until", "cell_top", "colour", "is_hit", "operation", "target"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        figure_array(figure, arrays[i], cells);
    figure_array(figure, "strip_heading", chart->count);
    figure_array(figure, "strip_top", chart->count);
    for (size_t s = 0, first = 0; s < chart->count; s++) {
        const double top = FIGURE_HEAD + strip_height * (double)s + HEADING_HEIGHT;
        figure_text_at(figure, "strip_heading", s, chart->strips[s].heading, HEADING_LETTERS);
        figure_number_at(figure, "strip_top", s, top);
        first = define_strip(figure, &chart->strips[s], first, top);
    }
    return figure_draw(figure, "harness/plot/set_chart.gp", stem, error);
}
