#include "study/search/figures.h"

#include "base/process.h"
#include "plot/curve_chart.h"
#include "plot/grid_map.h"
#include "search/replay.h"
#include "study/claims.h"
#include "study/search/study.h"
#include "study/speedups.h"
#include "table/csv.h"

#include <math.h>

enum { MOST_STEPS = 240 };

static const char *suite_note(const StudyReport *report)
{
    return table_text(report->results->suites, report->suite, "note");
}

static char *replay_note(const Outcomes *outcomes, const StudyReport *report)
{
    return g_strdup_printf("%zu benchmark%s of %zu timed points, %u seeds. %s", outcomes->improvable,
                           outcomes->improvable == 1 ? "" : "s", outcomes->design.points, outcomes->design.seeds,
                           suite_note(report));
}

/* Evenly spaced on a logarithmic axis. */
static GArray *costs_between(double least, double most, bool are_whole)
{
    GArray *costs = g_array_new(false, false, sizeof(double));
    for (int step = 0; step <= MOST_STEPS; step++) {
        const double exact = step == MOST_STEPS ? most : least * pow(most / least, step / (double)MOST_STEPS);
        const double cost = are_whole ? round(exact) : exact;
        if (step == 0 || cost > g_array_index(costs, double, costs->len - 1))
            g_array_append_val(costs, cost);
    }
    return costs;
}

static GArray *execution_costs(const Outcomes *outcomes)
{
    return costs_between(1, fmax((double)design_longest_search(&outcomes->design), 2), true);
}

static GArray *second_costs(const Outcomes *outcomes)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < outcomes->finished->len; i++)
        for (size_t search = 0; search < outcomes->design.search_count; search++) {
            const GArray *finds = outcomes_at(outcomes, i)->finds[search];
            for (guint f = 0; f < finds->len; f++) {
                least = fmin(least, g_array_index(finds, Find, f).spent_seconds);
                most = fmax(most, g_array_index(finds, Find, f).spent_seconds);
            }
        }
    least = least > 0 && isfinite(least) ? least : 1e-3;
    return costs_between(least, fmax(most, 10 * least), false);
}

/* Draws a curve for each request, under the name and in the colour that `curves` already have. */
static bool draw_curves(const Outcomes *outcomes, CurveChart chart, Curve *curves, const CurveRequest *requests,
                        const char *stem, GError **error)
{
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < chart.curve_count; i++) {
        g_ptr_array_add(shares, outcomes_curve(outcomes, &requests[i]));
        curves[i].shares = shares->pdata[i];
    }
    chart.curves = curves;
    chart.costs = requests->costs;
    chart.cost_count = requests->cost_count;
    return curve_chart_draw(&chart, stem, error);
}

static bool draw_trade_off(const Outcomes *outcomes, const StudyReport *report, size_t index, GError **error)
{
    const Search *search = outcomes->design.searches[index];
    g_autoptr(GArray) costs = execution_costs(outcomes);
    Curve curves[LEVEL_COUNT];
    CurveRequest requests[LEVEL_COUNT];
    char names[LEVEL_COUNT][8];
    for (size_t i = 0; i < LEVEL_COUNT; i++) {
        g_snprintf(names[i], sizeof names[i], "%.0f%%", 100 * LEVELS[i]);
        curves[i] = (Curve){.name = names[i], .colour = (unsigned)i};
        requests[i] = (CurveRequest){index, &LEVELS[i], 1, false, (const double *)(void *)costs->data, costs->len};
    }
    const char letter = (char)('a' + (search - SEARCHES));
    g_autofree char *title = g_strdup_printf("(%c) Trade-off graph of %s", letter, search->name);
    g_autofree char *note = replay_note(outcomes, report);
    g_autofree char *description = is_of_paper(search)
                                       ? g_strdup_printf("The paper's Figure 1(%c), on this machine. %s: %s.", letter,
                                                         search->name, search->summary)
                                       : g_strdup_printf("Not in the paper. %s: %s.", search->name, search->summary);
    const CurveChart chart = {
        .caption = {title, "The share of benchmarks that have reached each share of their maximal speedup.", note},
        .cost_title = "program executions",
        .share_title = "benchmarks",
        .key_title = "of the maximum",
        .is_ordered = true,
        .curve_count = LEVEL_COUNT,
    };
    g_autofree char *stem = study_figure(report, "trade-off", search->name, description);
    return draw_curves(outcomes, chart, curves, requests, stem, error);
}

static bool draw_together(const Outcomes *outcomes, const StudyReport *report, bool by_seconds, GError **error)
{
    const Design *design = &outcomes->design;
    g_autoptr(GArray) costs = by_seconds ? second_costs(outcomes) : execution_costs(outcomes);
    Curve curves[SEARCH_COUNT];
    CurveRequest requests[SEARCH_COUNT] = {0};
    for (size_t i = 0; i < design->search_count; i++) {
        curves[i] = (Curve){.name = design->searches[i]->name, .colour = (unsigned)(design->searches[i] - SEARCHES)};
        requests[i] =
            (CurveRequest){i, LEVELS, LEVEL_COUNT, by_seconds, (const double *)(void *)costs->data, costs->len};
    }
    g_autofree char *note = replay_note(outcomes, report);
    const CurveChart chart = {
        .caption = {by_seconds ? "The strategies against time, with their models charged"
                               : "The strategies against executions",
                    "Each curve is the mean of the six in that strategy's trade-off graph.", note},
        .cost_title = by_seconds ? "seconds spent on executions, models and choosing" : "program executions",
        .share_title = "benchmarks, averaged over the levels",
        .key_title = "strategy",
        .curve_count = design->search_count,
    };
    g_autofree char *stem =
        by_seconds
            ? study_figure(report, "seconds", NULL,
                           "The paper takes the models to be free. Here a search pays the measured time of each "
                           "execution, of each answer of a model, and of its own choosing. Compiling is left out.")
            : study_figure(report, "executions", NULL,
                           "A lead is a vertical distance between two curves. One strategy matches another "
                           "where its curve reaches the same height.");
    return draw_curves(outcomes, chart, curves, requests, stem, error);
}

bool draw_trade_offs(const Outcomes *outcomes, const StudyReport *report, GError **error)
{
    for (size_t i = 0; i < outcomes->design.search_count; i++)
        if (!draw_trade_off(outcomes, report, i, error))
            return false;
    return draw_together(outcomes, report, false, error) && draw_together(outcomes, report, true, error);
}

typedef struct {
    const Outcomes *outcomes;
    const StudyReport *report;
    char *stem;
    GError *error;
} MapJob;

/* The speedup of each point; NAN where it failed. */
static double *read_speedups(const MapJob *job, const Benchmark *benchmark, GError **error)
{
    const Design *design = &job->outcomes->design;
    g_autofree char *path = g_strdup_printf(SPACE_FILE, job->report->results->folder, design->suite, benchmark->name);
    g_autoptr(Table) space = table_read(path, "tile,unroll,seconds", error);
    if (!space || !table_check_numbers(space, path, "tile,unroll,seconds", error))
        return NULL;
    /* The last place takes rows that are no point of the design. */
    double *speedups = g_new(double, design->points + 1);
    for (size_t point = 0; point < design->points; point++)
        speedups[point] = NAN;
    for (size_t row = 0; row < table_row_count(space); row++)
        speedups[design_point(design, table_number(space, row, "tile"), table_number(space, row, "unroll"))] =
            benchmark->original_seconds / table_number(space, row, "seconds");
    return speedups;
}

static void draw_space(size_t index, void *data)
{
    MapJob *job = (MapJob *)data + index;
    const Design *design = &job->outcomes->design;
    const Benchmark *benchmark = outcomes_at(job->outcomes, index);
    g_autofree double *speedups = read_speedups(job, benchmark, &job->error);
    g_autofree char *title = g_strdup_printf("The space of %s", benchmark->name);
    g_autofree char *subtitle =
        g_strdup_printf("The ring marks the best point, at %s. Dots mark those within 5%% of it.",
                        phrase_ratio(benchmark->original_seconds / benchmark->best_seconds).text);
    g_autofree char *note = g_strdup_printf("By the clock, corrected for drift. %s", suite_note(job->report));
    const GridMap map = {
        .caption = {title, isfinite(benchmark->best_seconds) ? subtitle : "Every point failed.", note},
        .columns = {"tile size", (const unsigned *)(void *)design->tiles->data, design->tiles->len},
        .rows = {"unroll factor", (const unsigned *)(void *)design->unrolls->data, design->unrolls->len},
        .scale_title = "speedup over the original",
        .ratios = speedups,
        .near_best = REPLAY_TARGET,
    };
    if (speedups)
        grid_map_draw(&map, job->stem, &job->error);
}

bool draw_spaces(const Outcomes *outcomes, const StudyReport *report, GError **error)
{
    const size_t count = outcomes->finished->len;
    g_autofree MapJob *jobs = g_new(MapJob, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = outcomes_at(outcomes, i)->name;
        g_autofree char *summary = g_strconcat("The heat map of ", name, NULL);
        page_fold_begin(report->page, summary);
        jobs[i] =
            (MapJob){outcomes, report, .stem = study_figure(report, "space", name, "A point that failed is white.")};
        page_fold_end(report->page);
    }
    process_parallel(count, draw_space, jobs, NULL, NULL);
    bool is_drawn = true;
    for (MapJob *job = jobs; job < jobs + count; job++) {
        if (job->error && is_drawn) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            is_drawn = false;
        }
        g_clear_error(&job->error);
        g_free(job->stem);
    }
    return is_drawn;
}
