#include "plot/size_chart.h"

#include "base/units.h"

#include <math.h>

enum { NAME_LETTERS = 32, AXIS_LETTERS = 60, MOST_SIZE_TICKS = 8 };

/* In points. */
static const double LEFT = 84, PLOT_WIDTH = 520, KEY_WIDTH = 250;
static const double TOP = FIGURE_HEAD + 20, PLOT_HEIGHT = 290, AXIS_HEIGHT = 46;

/* Powers of two. The script has a size as its logarithm to that base. */
static void define_sizes(Figure *figure, double least, double most)
{
    const double first = floor(log2(least) - 0.2), last = ceil(log2(most) + 0.2);
    const double step = ceil((last - first) / (double)MOST_SIZE_TICKS);
    const size_t count = (size_t)((last - first) / step) + 1;
    figure_number(figure, "least", first);
    figure_number(figure, "most", last);
    figure_array(figure, "size_tick", count);
    figure_array(figure, "size_text", count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = units_bytes(exp2(first + (double)i * step));
        figure_number_at(figure, "size_tick", i, first + (double)i * step);
        figure_text_at(figure, "size_text", i, text, NAME_LETTERS);
    }
}

static void define_series(Figure *figure, const SizeChart *chart)
{
    static const char *const arrays[] = {"size", "speedup", "lower", "upper"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        figure_array(figure, arrays[i], chart->series_count * chart->size_count);
    figure_array(figure, "name", chart->series_count);
    figure_array(figure, "colour", chart->series_count);
    double low = 1, high = 1;
    for (size_t i = 0; i < chart->series_count; i++) {
        figure_text_at(figure, "name", i, chart->series[i].name, NAME_LETTERS);
        figure_number_at(figure, "colour", i, chart->series[i].colour + 1);
        for (size_t at = 0; at < chart->size_count; at++) {
            const SizePoint *point = &chart->series[i].points[at];
            const double values[] = {log2(point->bytes), point->speedup, point->low, point->high};
            for (size_t array = 0; array < G_N_ELEMENTS(arrays); array++)
                figure_number_at(figure, arrays[array], i * chart->size_count + at, values[array]);
            low = fmin(low, point->speedup);
            high = fmax(high, point->speedup);
        }
    }
    /* Ticks may be powers of two, and a gain should have one above it. */
    figure_ratio_axis(figure, low / 1.1, high / low > 3 && high > 1.1 ? exp2(ceil(log2(high))) : high * 1.1);
}

/* gnuplot has no empty array, so one more mark follows, at no size. */
static void define_marks(Figure *figure, const SizeChart *chart)
{
    static const char *const arrays[] = {"mark", "mark_name", "mark_colour"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        figure_array(figure, arrays[i], chart->mark_count + 1);
    for (size_t i = 0; i < chart->mark_count; i++) {
        const SizeMark *mark = &chart->marks[i];
        figure_number_at(figure, "mark", i, log2(mark->bytes));
        figure_text_at(figure, "mark_name", i, mark->name, NAME_LETTERS);
        figure_number_at(figure, "mark_colour", i, mark->is_keyed ? mark->colour + 1 : 0);
    }
    figure_number_at(figure, "mark", chart->mark_count, NAN);
}

bool size_chart_draw(const SizeChart *chart, const char *stem, GError **error)
{
    g_autoptr(Figure) figure =
        figure_new(&chart->caption, LEFT + PLOT_WIDTH + KEY_WIDTH, TOP + PLOT_HEIGHT + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, LEFT, TOP, LEFT + PLOT_WIDTH, TOP + PLOT_HEIGHT);
    figure_text(figure, "size_title", chart->size_title, AXIS_LETTERS);
    figure_text(figure, "speedup_title", chart->speedup_title, AXIS_LETTERS);
    define_sizes(figure, chart->series->points[0].bytes, chart->series->points[chart->size_count - 1].bytes);
    define_series(figure, chart);
    define_marks(figure, chart);
    return figure_draw(figure, "harness/plot/size_chart.gp", stem, error);
}
