#include "study/compare/pooled.h"

#include "plot/curve_chart.h"
#include "study/search/outcomes.h"
#include "study/search/study.h"

#include <math.h>

/* Every count up to the first, and then steps of a twentieth that also meet these. */
static const double ROUND_COUNTS[] = {20, 50, 100, 400};

static void free_outcomes(void *outcomes)
{
    outcomes_free(outcomes);
}

/* Outcomes, of the runs whose suite of this name has a speedup to find. */
static GPtrArray *read_members(const GPtrArray *runs, const char *suite, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_outcomes);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        const gssize row = run_find_suite(run, suite);
        if (row < 0 || run_study(run, (size_t)row) != &search_study)
            continue;
        g_autoptr(Outcomes) outcomes = outcomes_read(run->results, (size_t)row, error);
        if (!outcomes)
            return NULL;
        if (outcomes->improvable > 0)
            g_ptr_array_add(members, g_steal_pointer(&outcomes));
    }
    return g_steal_pointer(&members);
}

/* A search that has exhausted its space stays where it is, but one that its budget stopped might have gone on. */
static GArray *shared_costs(const GPtrArray *members)
{
    double longest = 2, budget = INFINITY;
    for (guint i = 0; i < members->len; i++) {
        const Design *design = &((const Outcomes *)members->pdata[i])->design;
        longest = fmax(longest, (double)design_longest_search(design));
        if (design->budget < design->points)
            budget = fmin(budget, fmax(design->budget, 2));
    }
    const double last = fmin(longest, budget);
    GArray *costs = g_array_new(false, false, sizeof(double));
    for (double cost = 0; cost < last;) {
        double next = fmin(ceil(fmax(cost, 1e-9) * 1.05), last);
        for (size_t i = 0; i < G_N_ELEMENTS(ROUND_COUNTS); i++)
            next = cost < ROUND_COUNTS[i] ? fmin(next, ROUND_COUNTS[i]) : next;
        cost = next;
        g_array_append_val(costs, cost);
    }
    return costs;
}

static void add_curve(Table *table, const GPtrArray *members, const Search *search, const double *level,
                      const GArray *costs)
{
    g_autofree double *reached = g_new0(double, costs->len);
    gint64 platforms = 0, cases = 0;
    for (guint i = 0; i < members->len; i++) {
        const Outcomes *outcomes = members->pdata[i];
        const int place = design_search(&outcomes->design, search->name);
        if (place < 0)
            continue;
        g_autofree double *curve = outcomes_curve(
            outcomes, &(CurveRequest){(size_t)place, level, 1, false, &g_array_index(costs, double, 0), costs->len});
        for (guint at = 0; at < costs->len; at++)
            reached[at] += curve[at] * (double)outcomes->improvable;
        platforms++;
        cases += (gint64)outcomes->improvable;
    }
    for (guint at = 0; cases > 0 && at < costs->len; at++) {
        table_add_row(table);
        table_set_text(table, "suite", ((const Outcomes *)members->pdata[0])->design.suite);
        table_set_text(table, "strategy", search->name);
        table_set_integer(table, "runs", platforms);
        table_set_integer(table, "cases", cases);
        table_set_number(table, "level", *level);
        table_set_number(table, "executions", g_array_index(costs, double, at));
        table_set_format(table, "share", "%.6g", reached[at] / (double)cases);
    }
}

Table *pooled_table(const GPtrArray *runs, GError **error)
{
    g_autoptr(Table) table = table_new("suite,strategy,runs,cases,level,executions,share");
    for (guint i = 0; i < runs->len; i++) {
        const Table *suites = ((const Run *)runs->pdata[i])->results->suites;
        for (size_t row = 0; row < table_row_count(suites); row++) {
            const char *suite = table_text(suites, row, "suite");
            if (row_where(table, NULL, "suite", suite) >= 0)
                continue;
            g_autoptr(GPtrArray) members = read_members(runs, suite, error);
            if (!members)
                return NULL;
            g_autoptr(GArray) costs = shared_costs(members);
            for (const Search *search = SEARCHES; search < SEARCHES + SEARCH_COUNT; search++)
                for (size_t level = 0; level < LEVEL_COUNT; level++)
                    add_curve(table, members, search, &LEVELS[level], costs);
        }
    }
    return g_steal_pointer(&table);
}

/* One strategy's rows. */
typedef struct {
    size_t first, points;
    const char *suite, *strategy;
    double *costs;
    double *shares; /* by level and cost, and then once more for their mean */
} Graph;

static void graph_clear(void *graph)
{
    g_free(((Graph *)graph)->costs);
    g_free(((Graph *)graph)->shares);
}

static GArray *read_graphs(const Table *pooled)
{
    GArray *graphs = g_array_new(false, false, sizeof(Graph));
    g_array_set_clear_func(graphs, graph_clear);
    for (size_t first = 0; first < table_row_count(pooled);) {
        size_t points = 1;
        while (table_number(pooled, first + points, "level") == LEVELS[0])
            points++;
        const Graph graph = {first,
                             points,
                             table_text(pooled, first, "suite"),
                             table_text(pooled, first, "strategy"),
                             g_new(double, points),
                             g_new0(double, (LEVEL_COUNT + 1) * points)};
        for (size_t i = 0; i < LEVEL_COUNT * points; i++, first++) {
            graph.costs[i % points] = table_number(pooled, first, "executions");
            graph.shares[i] = table_number(pooled, first, "share");
            graph.shares[LEVEL_COUNT * points + i % points] += graph.shares[i] / (double)LEVEL_COUNT;
        }
        g_array_append_val(graphs, graph);
    }
    return graphs;
}

Table *view_pooled(G_GNUC_UNUSED const GPtrArray *runs, const Table *pooled)
{
    Table *table = table_new("Suite,Strategy,Cases");
    g_autoptr(GArray) graphs = read_graphs(pooled);
    for (guint i = 0; i < graphs->len; i++) {
        const Graph *graph = &g_array_index(graphs, Graph, i);
        table_add_row(table);
        table_set_text(table, "Suite", graph->suite);
        table_set_text(table, "Strategy", graph->strategy);
        table_set_text(table, "Cases", table_text(pooled, graph->first, "cases"));
        for (size_t at = 0; at < graph->points; at++) {
            bool is_round = graph->costs[at] == 1 || graph->costs[at] == 5 || graph->costs[at] == 10;
            for (size_t r = 0; r < G_N_ELEMENTS(ROUND_COUNTS); r++)
                is_round |= graph->costs[at] == ROUND_COUNTS[r];
            if (!is_round)
                continue;
            g_autofree char *column = g_strdup_printf("After %.0f", graph->costs[at]);
            table_add_column(table, column);
            table_set_format(table, column, "%.0f%%", 100 * graph->shares[LEVEL_COUNT * graph->points + at]);
        }
    }
    return table;
}

typedef struct {
    const Table *pooled;
    Page *page;
    const char *folder;
} Canvas;

static bool draw(const Canvas *canvas, const Graph *graph, const char *kind, CurveChart chart, GError **error)
{
    g_autofree char *spelling = g_strjoin("-", graph->suite, kind, NULL), *name = name_for_file(spelling),
                    *stem = g_build_filename(canvas->folder, name, NULL);
    g_autofree char *note = g_strdup_printf("A case is a benchmark on one platform. Runs: %s. Cases: %s.",
                                            table_text(canvas->pooled, graph->first, "runs"),
                                            table_text(canvas->pooled, graph->first, "cases"));
    chart.caption.note = note;
    chart.cost_title = "program executions";
    chart.costs = graph->costs;
    chart.cost_count = graph->points;
    page_figure(canvas->page, name, chart.caption.title);
    return curve_chart_draw(&chart, stem, error);
}

static bool draw_levels(const Canvas *canvas, const Graph *graph, GError **error)
{
    Curve curves[LEVEL_COUNT];
    char names[LEVEL_COUNT][8];
    for (unsigned i = 0; i < LEVEL_COUNT; i++) {
        g_snprintf(names[i], sizeof names[i], "%.0f%%", 100 * LEVELS[i]);
        curves[i] = (Curve){names[i], i, graph->shares + i * graph->points};
    }
    g_autofree char *title = g_strdup_printf("Trade-off graph of %s, over all platforms", graph->strategy),
                    *kind = g_strconcat("trade-off-", graph->strategy, NULL);
    const CurveChart chart = {
        .caption = {.title = title,
                    .subtitle = "The share of cases that have reached each share of their maximal speedup."},
        .share_title = "cases",
        .key_title = "of the maximum",
        .is_ordered = true,
        .curves = curves,
        .curve_count = LEVEL_COUNT,
    };
    return draw(canvas, graph, kind, chart, error);
}

bool pooled_draw(const Table *pooled, Page *page, const char *folder, GError **error)
{
    const Canvas canvas = {pooled, page, folder};
    g_autoptr(GArray) graphs = read_graphs(pooled);
    Curve means[SEARCH_COUNT];
    CurveChart together = {
        .caption = {.title = "The strategies, over all platforms",
                    .subtitle = "Each curve is the mean of that strategy's six."},
        .share_title = "cases, averaged over the levels",
        .key_title = "strategy",
        .curves = means,
    };
    for (guint i = 0; i < graphs->len; i++) {
        const Graph *graph = &g_array_index(graphs, Graph, i);
        means[together.curve_count++] =
            (Curve){graph->strategy, (unsigned)(search_find(graph->strategy, NULL) - SEARCHES),
                    graph->shares + LEVEL_COUNT * graph->points};
        const bool is_last = i + 1 == graphs->len || !g_str_equal(graph[1].suite, graph->suite);
        if (!draw_levels(&canvas, graph, error) || (is_last && !draw(&canvas, graph, "executions", together, error)))
            return false;
        together.curve_count = is_last ? 0 : together.curve_count;
    }
    return true;
}
