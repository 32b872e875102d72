#include "plot/heat_map.h"

#include <math.h>

enum { NAME_LETTERS = 32, SCALE_LETTERS = 45 };

/* In points. */
static const double LEAST_CELL_WIDTH = 60, MOST_CELL_WIDTH = 76;
static const double GROUP_HEIGHT = 20;
static const double CELL_HEIGHT = 40;
static const double LEVEL_NAME_HEIGHT = 26;
static const double SCALE_WIDTH = 320;
static const double SCALE_HEIGHT = 64;

static double widest(const char *const *names, size_t count)
{
    double width = 0;
    for (size_t i = 0; i < count; i++)
        width = fmax(width, figure_text_width(names[i], NAME_LETTERS));
    return width;
}

static void define_names(Figure *figure, const char *variable, const char *const *names, size_t count)
{
    figure_array(figure, variable, count);
    for (size_t i = 0; i < count; i++)
        figure_text_at(figure, variable, i, names[i], NAME_LETTERS);
}

static void define_groups(Figure *figure, const HeatMap *map)
{
    const char *const *groups = map->column_groups;
    figure_array(figure, "group_name", map->columns);
    figure_array(figure, "group_size", map->columns); /* at its first column; 0 at the others */
    for (size_t first = 0, column = 0; column < map->columns; column++) {
        if (groups && !g_str_equal(groups[first], groups[column]))
            first = column;
        figure_text_at(figure, "group_name", column, groups ? groups[column] : NULL, NAME_LETTERS);
        figure_number_at(figure, "group_size", column, 0);
        figure_number_at(figure, "group_size", first, groups && *groups[first] ? (double)(column - first + 1) : 0);
    }
}

static void define_cells(Figure *figure, const HeatMap *map)
{
    size_t count = map->rows * map->columns;
    figure_array(figure, "kind", count);
    figure_array(figure, "ratio", count);
    figure_array(figure, "cell_text", count);
    figure_array(figure, "small_print", count);
    double reach = 2; /* so that a few percent never gets the deepest colour */
    for (size_t i = 0; i < count; i++) {
        const HeatCell *cell = &map->cells[i];
        double ratio = cell->kind == HEAT_RATIO ? cell->ratio : 1;
        reach = fmax(reach, fmax(ratio, 1 / ratio));
        figure_number_at(figure, "kind", i, cell->kind);
        figure_number_at(figure, "ratio", i, ratio);
        figure_text_at(figure, "cell_text", i, cell->label, sizeof cell->label);
        figure_text_at(figure, "small_print", i, cell->small_print, sizeof cell->small_print);
    }
    figure_ratio_axis(figure, 1 / reach, reach);
    figure_number(figure, "RATIO", HEAT_RATIO);
    figure_number(figure, "NEUTRAL", HEAT_NEUTRAL);
    figure_number(figure, "BLANK", HEAT_BLANK);
    figure_number(figure, "FAILED", HEAT_FAILED);
    figure_number(figure, "MARKED", HEAT_MARKED);
}

bool heat_map_draw(const HeatMap *map, const char *stem, GError **error)
{
    double name_width = widest(map->column_names, map->columns);
    bool is_slanted = name_width > MOST_CELL_WIDTH;
    double cell_width = is_slanted ? LEAST_CELL_WIDTH : fmax(name_width, LEAST_CELL_WIDTH);
    double overhang = is_slanted ? name_width * G_SQRT2 / 2 : 0;
    double left = FIGURE_EDGE + widest(map->row_names, map->rows) + FIGURE_EDGE;
    double right = left + cell_width * (double)map->columns;
    double top = FIGURE_HEAD + LEVEL_NAME_HEIGHT + overhang + (map->column_groups ? GROUP_HEIGHT : 0);
    double bottom = top + CELL_HEIGHT * (double)map->rows;
    double width = fmax(right + fmax(overhang - cell_width / 2, 0), left + SCALE_WIDTH + FIGURE_EDGE) + FIGURE_EDGE;

    g_autoptr(Figure) figure =
        figure_new(&map->caption, width, bottom + (map->scale_title ? SCALE_HEIGHT : 0) + FIGURE_FOOT);
    figure_plot_area(figure, left, top, right, bottom);
    figure_number(figure, "scale_width", SCALE_WIDTH);
    figure_number(figure, "is_slanted", is_slanted);
    figure_text(figure, "scale_title", map->scale_title, SCALE_LETTERS);
    define_names(figure, "row_name", map->row_names, map->rows);
    define_names(figure, "column_name", map->column_names, map->columns);
    figure_number(figure, "group_edge", FIGURE_HEAD + GROUP_HEIGHT);
    define_groups(figure, map);
    define_cells(figure, map);
    return figure_draw(figure, "harness/plot/heat_map.gp", stem, error);
}
