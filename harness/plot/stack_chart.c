#include "plot/stack_chart.h"

#include <math.h>

enum { NAME_LETTERS = 44, TITLE_LETTERS = 90 };

/* In points. */
static const double ROW_HEIGHT = 19, KEY_HEIGHT = 24, AXIS_WIDTH = 460, AXIS_HEIGHT = 46;

static void define_stacks(Figure *figure, const StackChart *chart)
{
    static const char *const arrays[] = {"name", "is_heading", "figures", "remark"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        figure_array(figure, arrays[i], chart->count);
    figure_array(figure, "percent", chart->count * chart->part_count);
    double most = 100;
    for (size_t i = 0; i < chart->count; i++) {
        const Stack *stack = &chart->rows[i];
        figure_number_at(figure, "is_heading", i, stack->is_heading);
        figure_text_at(figure, "name", i, stack->name, stack->is_heading ? TITLE_LETTERS : NAME_LETTERS);
        figure_text_at(figure, "figures", i, stack->figures, NAME_LETTERS);
        figure_text_at(figure, "remark", i, stack->remark, NAME_LETTERS);
        double whole = 0;
        for (size_t part = 0; part < chart->part_count; part++) {
            const double percent = isfinite(stack->percents[part]) ? stack->percents[part] : 0;
            figure_number_at(figure, "percent", i * chart->part_count + part, percent);
            whole += percent;
        }
        most = fmax(most, whole);
    }
    figure_number(figure, "most", most);
    figure_array(figure, "part_name", chart->part_count);
    figure_array(figure, "colour", chart->part_count);
    for (size_t part = 0; part < chart->part_count; part++) {
        figure_text_at(figure, "part_name", part, chart->part_names[part], NAME_LETTERS);
        figure_number_at(figure, "colour", part, chart->part_colours[part] + 1);
    }
}

bool stack_chart_draw(const StackChart *chart, const char *stem, GError **error)
{
    double widths[3] = {0};
    for (const Stack *stack = chart->rows; stack < chart->rows + chart->count; stack++) {
        const char *const texts[3] = {stack->is_heading ? "" : stack->name, stack->figures, stack->remark};
        for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
            widths[t] = fmax(widths[t], figure_text_width(texts[t], NAME_LETTERS));
    }
    const double left = widths[0] + 3 * FIGURE_EDGE, top = FIGURE_HEAD + KEY_HEIGHT;
    const double figures_edge = left + AXIS_WIDTH + FIGURE_EDGE + widths[1];
    const double bottom = top + ROW_HEIGHT * (double)chart->count;
    g_autoptr(Figure) figure =
        figure_new(&chart->caption, figures_edge + widths[2] + 2 * FIGURE_EDGE, bottom + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, left, top, left + AXIS_WIDTH, bottom);
    figure_number(figure, "figures_edge", figures_edge);
    figure_text(figure, "axis_title", chart->axis_title, TITLE_LETTERS);
    define_stacks(figure, chart);
    return figure_draw(figure, "harness/plot/stack_chart.gp", stem, error);
}
