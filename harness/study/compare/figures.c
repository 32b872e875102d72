#include "study/compare/figures.h"

#include "plot/bar_chart.h"
#include "plot/heat_map.h"
#include "study/compare/views.h"
#include "study/speedups.h"

#include <math.h>

typedef struct {
    const GPtrArray *runs;
    Page *page;
    const char *folder;
} Canvas;

static bool holds(const Table *table, size_t row, const char *column, const char *text)
{
    return !text || g_str_equal(table_text(table, row, column), text);
}

/* The distinct texts of a column, among the matrix's rows of a suite and workload that NULL leaves open. */
static GPtrArray *distinct(const Canvas *canvas, const Table *table, const char *suite, const char *workload,
                           const char *column)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < table_row_count(table); row++)
        if (holds(table, row, "suite", suite) && holds(table, row, "workload", workload) &&
            is_matrix_row(canvas->runs, table, row) &&
            !g_ptr_array_find_with_equal_func(texts, table_text(table, row, column), g_str_equal, NULL))
            g_ptr_array_add(texts, g_strdup(table_text(table, row, column)));
    return texts;
}

static char *place_figure(const Canvas *canvas, const char *suite, const char *kind, const char *detail,
                          const char *description)
{
    g_autofree char *spelling = g_strjoin("-", suite, kind, detail, NULL), *name = name_for_file(spelling);
    page_figure(canvas->page, name, description);
    return g_build_filename(canvas->folder, name, NULL);
}

static char *run_label(const Run *run)
{
    return g_str_equal(run->heading, run->name) ? g_strdup(run->name) : g_strjoin(": ", run->heading, run->name, NULL);
}

/* A row for each run, since their names are the long ones. */
typedef struct {
    GPtrArray *columns;
    HeatCell *cells;
} Grid;

static Grid grid_new(const Canvas *canvas, GPtrArray *columns)
{
    const size_t count = (size_t)canvas->runs->len * columns->len;
    const Grid grid = {columns, g_new(HeatCell, count)};
    for (size_t i = 0; i < count; i++)
        grid.cells[i] = (HeatCell){.kind = HEAT_BLANK};
    return grid;
}

static void grid_clear(Grid *grid)
{
    g_ptr_array_unref(grid->columns);
    g_free(grid->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

/* NULL if the grid has no such column. */
static HeatCell *grid_cell(const Canvas *canvas, const Grid *grid, const Table *table, size_t row, const char *column)
{
    guint place = 0;
    return g_ptr_array_find_with_equal_func(grid->columns, table_text(table, row, column), g_str_equal, &place)
               ? &grid->cells[run_of_row(canvas->runs, table, row) * grid->columns->len + place]
               : NULL;
}

static bool grid_draw(const Canvas *canvas, const Grid *grid, Caption caption, const char *stem, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < canvas->runs->len; i++)
        g_ptr_array_add(labels, run_label(canvas->runs->pdata[i]));
    caption.note = "By the clock. Each run is held against its own original.";
    const HeatMap map = {
        .caption = caption,
        .scale_title = "speedup (original's time / variant's time)",
        .row_names = (const char *const *)labels->pdata,
        .column_names = (const char *const *)grid->columns->pdata,
        .rows = labels->len,
        .columns = grid->columns->len,
        .cells = grid->cells,
    };
    return heat_map_draw(&map, stem, error);
}

static bool draw_best(const Canvas *canvas, const Table *rates, const char *suite, GError **error)
{
    g_auto(Grid) grid = grid_new(canvas, distinct(canvas, rates, suite, NULL, "workload"));
    for (size_t row = 0; row < table_row_count(rates); row++) {
        HeatCell *cell = grid_cell(canvas, &grid, rates, row, "workload");
        if (!cell || !holds(rates, row, "suite", suite) || !holds(rates, row, "version", "best"))
            continue;
        const char *variant = table_text(rates, row, "variant");
        cell->ratio = table_number(rates, row, "speedup");
        cell->kind = cell->ratio > 1 ? HEAT_RATIO : HEAT_NEUTRAL;
        g_strlcpy(cell->label, cell->ratio > 1 ? phrase_ratio(cell->ratio).text : "none", sizeof cell->label);
        g_strlcpy(cell->small_print, cell->ratio > 1 ? variant : "", sizeof cell->small_print);
    }
    g_autofree char *stem = place_figure(canvas, suite, "best", NULL, "The best variant of each kernel in each run.");
    const Caption caption = {.title = "The best speedup of each kernel",
                             .subtitle = "With the strategy that gave it. Grey: none was shown to be faster."};
    return grid_draw(canvas, &grid, caption, stem, error);
}

static HeatCell speedup_cell(const Table *speedups, size_t row)
{
    const char *word = table_text(speedups, row, "verdict");
    HeatCell cell = {.kind = HEAT_BLANK, .ratio = table_number(speedups, row, "speedup")};
    Verdict verdict;
    if (verdict_parse(word, &verdict))
        cell.kind = verdict_is_failure(verdict)       ? HEAT_FAILED
                    : verdict == VERDICT_INCONCLUSIVE ? HEAT_NEUTRAL
                                                      : HEAT_RATIO;
    if (isnan(cell.ratio)) {
        g_strlcpy(cell.label, g_str_equal(word, "not-applicable") ? "n/a" : word, sizeof cell.label);
        return cell;
    }
    const Phrase range = phrase_range(cell.ratio, table_number(speedups, row, "speedup_low"),
                                      table_number(speedups, row, "speedup_high"));
    g_strlcpy(cell.label, phrase_ratio(cell.ratio).text, sizeof cell.label);
    g_strlcpy(cell.small_print, range.text, sizeof cell.small_print);
    return cell;
}

static bool draw_kernel(const Canvas *canvas, const Table *speedups, const char *suite, const char *kernel,
                        GError **error)
{
    g_auto(Grid) grid = grid_new(canvas, distinct(canvas, speedups, suite, kernel, "variant"));
    g_ptr_array_remove_index(grid.columns, 0); /* the original */
    if (grid.columns->len == 0)
        return true;
    for (size_t row = 0; row < table_row_count(speedups); row++) {
        HeatCell *cell = holds(speedups, row, "workload", kernel) && holds(speedups, row, "suite", suite)
                             ? grid_cell(canvas, &grid, speedups, row, "variant")
                             : NULL;
        if (cell)
            *cell = speedup_cell(speedups, row);
    }
    g_autofree char *title = g_strdup_printf("%s under each strategy", kernel);
    page_fold_begin(canvas->page, title);
    g_autofree char *stem = place_figure(canvas, suite, "kernel", kernel, "Each strategy's speedup in each run.");
    page_fold_end(canvas->page);
    const Caption caption = {
        .title = title, .subtitle = "Median and 95% interval. Blue is faster, orange slower and grey inconclusive."};
    return grid_draw(canvas, &grid, caption, stem, error);
}

bool figures_draw_matrix(const GPtrArray *runs, const Table *speedups, const Table *rates, Page *page,
                         const char *folder, GError **error)
{
    const Canvas canvas = {runs, page, folder};
    g_autoptr(GPtrArray) suites = distinct(&canvas, rates, NULL, NULL, "suite");
    for (guint s = 0; s < suites->len; s++) {
        if (!draw_best(&canvas, rates, suites->pdata[s], error))
            return false;
        g_autoptr(GPtrArray) kernels = distinct(&canvas, rates, suites->pdata[s], NULL, "workload");
        for (guint k = 0; k < kernels->len; k++)
            if (!draw_kernel(&canvas, speedups, suites->pdata[s], kernels->pdata[k], error))
                return false;
    }
    return true;
}

/* `texts` keeps what the bars point to. A kernel's best follows its original in the table. */
static void add_bars(const Canvas *canvas, const Table *rates, const char *suite, const char *kernel,
                     const char *column, GArray *bars, GPtrArray *texts)
{
    bool has_heading = false;
    for (size_t row = 1; row < table_row_count(rates); row += 2) {
        const char *unit;
        if (!holds(rates, row, "suite", suite) || !holds(rates, row, "workload", kernel) ||
            !g_str_equal(rate_column(rates, row, &unit), column))
            continue;
        if (!has_heading)
            g_array_append_val(bars, ((Bar){.name = kernel, .is_heading = true, .value = NAN}));
        has_heading = true;
        const guint run = run_of_row(canvas->runs, rates, row);
        const double rate = table_number(rates, row, column);
        char *name = run_label(canvas->runs->pdata[run]), *figures = g_strdup(phrase_number(rate).text);
        char *remark = g_strconcat("original ", phrase_number(table_number(rates, row - 1, column)).text, NULL);
        g_ptr_array_add(texts, name);
        g_ptr_array_add(texts, figures);
        g_ptr_array_add(texts, remark);
        g_array_append_val(
            bars, ((Bar){name, false, HUE_BLUE + run % (HUE_INK - HUE_BLUE), rate, NAN, NAN, figures, remark}));
    }
}

bool figures_draw_rates(const GPtrArray *runs, const Table *rates, Page *page, const char *folder, GError **error)
{
    static const char *const kinds[][2] = {{"gflops", "GFLOP/s"},
                                           {"gigabytes_per_second", "GB/s of the kernel's arrays"}};
    const Canvas canvas = {runs, page, folder};
    g_autoptr(GPtrArray) suites = distinct(&canvas, rates, NULL, NULL, "suite");
    for (size_t i = 0; i < suites->len * G_N_ELEMENTS(kinds); i++) {
        const char *suite = suites->pdata[i / G_N_ELEMENTS(kinds)], *const *kind = kinds[i % G_N_ELEMENTS(kinds)];
        g_autoptr(GPtrArray) kernels = distinct(&canvas, rates, suite, NULL, "workload");
        g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GArray) bars = g_array_new(false, false, sizeof(Bar));
        for (guint k = 0; k < kernels->len; k++)
            add_bars(&canvas, rates, suite, kernels->pdata[k], kind[0], bars, texts);
        if (bars->len == 0)
            continue;
        const BarChart chart = {
            .caption = {"The rate of each kernel's best variant", "On one core. Longer is faster.", "By the clock."},
            .axis_title = kind[1],
            .rows = &g_array_index(bars, Bar, 0),
            .count = bars->len,
        };
        g_autofree char *stem = place_figure(&canvas, suite, kind[0], NULL, "Absolute rates, by kernel and run.");
        if (!bar_chart_draw(&chart, stem, error))
            return false;
    }
    return true;
}
