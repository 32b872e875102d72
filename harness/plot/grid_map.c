#include "plot/grid_map.h"

#include "stats/summary.h"

#include <math.h>

enum { TITLE_LETTERS = 40, MOST_TICKS = 20 };

/* In points. */
static const double LEFT = 64;
static const double PLOT_WIDTH = 600;
static const double PLOT_HEIGHT = 280;
static const double AXIS_HEIGHT = 46;
static const double SCALE_WIDTH = 100;

/* The few slowest points would otherwise take most of the colours. */
static const double CLIPPED_SHARE = 0.04;

static void define_axis(Figure *figure, const char *name, const GridAxis *axis)
{
    g_autofree char *title = g_strconcat(name, "_title", NULL);
    g_autofree char *step = g_strconcat(name, "_step", NULL);
    figure_text(figure, title, axis->title, TITLE_LETTERS);
    figure_number(figure, step, ceil((double)axis->count / (double)MOST_TICKS));
    figure_array(figure, name, axis->count);
    for (size_t i = 0; i < axis->count; i++)
        figure_number_at(figure, name, i, axis->values[i]);
}

bool grid_map_draw(const GridMap *map, const char *stem, GError **error)
{
    const size_t count = map->columns.count * map->rows.count;
    g_autofree double *ratios = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        ratios[i] = map->ratios[i] > 0 && isfinite(map->ratios[i]) ? map->ratios[i] : NAN;
    const double best = stats_quantile(ratios, count, 1);
    const double high = isnan(best) ? 1 : best;

    const double bottom = FIGURE_HEAD + PLOT_HEIGHT;
    g_autoptr(Figure) figure =
        figure_new(&map->caption, LEFT + PLOT_WIDTH + SCALE_WIDTH, bottom + AXIS_HEIGHT + FIGURE_FOOT);
    figure_plot_area(figure, LEFT, FIGURE_HEAD, LEFT + PLOT_WIDTH, bottom);
    figure_number(figure, "low", fmin(stats_quantile(ratios, count, CLIPPED_SHARE), high / 1.25));
    figure_number(figure, "high", high);
    figure_number(figure, "near_best", map->near_best);
    figure_text(figure, "scale_title", map->scale_title, TITLE_LETTERS);
    define_axis(figure, "across_value", &map->columns);
    define_axis(figure, "up_value", &map->rows);
    figure_numbers(figure, "ratio", ratios, count);
    return figure_draw(figure, "harness/plot/grid_map.gp", stem, error);
}
