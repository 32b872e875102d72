#include "study/search/study.h"

#include "base/files.h"
#include "base/units.h"
#include "stats/summary.h"
#include "study/claims.h"
#include "study/matrix/findings.h"
#include "study/matrix/study.h"
#include "study/search/executions.h"
#include "study/search/figures.h"
#include "study/speedups.h"

#include <math.h>

typedef struct {
    const Outcomes *outcomes;
    const Table *executions;
    const Matrix *picks;
    const StudyReport *report;
} Section;

static double fact(const Outcomes *outcomes, const Benchmark *benchmark, const char *column)
{
    return table_number(outcomes->table, benchmark->row, column);
}

static void find_speedups(const Section *section)
{
    const Outcomes *outcomes = section->outcomes;
    g_autoptr(GString) flat = g_string_new(NULL);
    g_autoptr(GString) failed = g_string_new(NULL);
    g_autofree double *speedups = g_new(double, outcomes->finished->len);
    for (size_t i = 0; i < outcomes->finished->len; i++) {
        const Benchmark *benchmark = outcomes_at(outcomes, i);
        const double failures = fact(outcomes, benchmark, "failed_points");
        speedups[i] = benchmark->has_speedup ? benchmark->original_seconds / benchmark->best_seconds : NAN;
        if (!benchmark->has_speedup)
            g_string_append_printf(flat, "%s%s", flat->len ? ", " : "", benchmark->name);
        if (failures > 0) {
            g_string_append_printf(failed, "%s%.0f of %s", failed->len ? ", " : "", failures, benchmark->name);
            section->report->findings->failures++;
        }
    }
    if (failed->len > 0)
        study_finding(section->report, "Failed",
                      "Some points did not compile, were wrong, crashed or hung: %s. The files under raw/ say how.",
                      failed->str);
    if (outcomes->improvable > 0)
        study_finding(
            section->report, "Speedups",
            "Tiling and unroll-and-jam speed up %zu of %u benchmarks, at their best by %s in the geometric mean.",
            outcomes->improvable, outcomes->finished->len,
            phrase_ratio(stats_geometric_mean(speedups, outcomes->finished->len)).text);
    if (flat->len > 0)
        study_finding(section->report, "No speedup to find",
                      "No point is 5%% faster than the original of %s. The trade-off graphs leave such benchmarks out.",
                      flat->str);
}

static void add_findings(const Section *section)
{
    const Outcomes *outcomes = section->outcomes;
    if (outcomes->pending > 0 || section->picks->pending > 0) {
        g_autofree char *left =
            g_strdup_printf("of its %zu spaces, %u are measured and %zu have their picks confirmed%s",
                            section->picks->row_count, outcomes->finished->len, section->picks->finished,
                            outcomes->pending > 0 ? ", and the claims wait for all" : "");
        study_unfinished(section->report, left);
    }
    matrix_find_failures(section->picks, section->report);
    find_speedups(section);
    executions_find(section->executions, section->report);
}

static void add_introduction(const Section *section)
{
    const Design *design = &section->outcomes->design;
    g_autofree char *method = g_strdup_printf(
        "Each benchmark's %u tile sizes × %u unroll factors were executed and verified in random order, with the "
        "original in between to correct for drift. Points that looked disturbed were timed once more, and the %u "
        "fastest %u times more. Each strategy was then replayed over those times from %u seeds, for at most %u "
        "executions. %s",
        design->tiles->len, design->unrolls->len, design->leaders, design->retimes, design->seeds, design->budget,
        table_text(section->report->results->suites, section->report->suite, "note"));
    g_autofree char *reading = g_strdup_printf(
        "A speedup S is the share (S − 1) / (Smax − 1) of the maximal one, and a point within %g%% of the best one's "
        "time counts as the best. Intervals cover the luck of the seeds and the noise of the clock. They are about "
        "these benchmarks and this grid, and say nothing of others.",
        100 * design->tie);
    study_section(section->report);
    page_paragraph(section->report->page, method);
    page_paragraph(section->report->page, reading);
}

static bool add_picks(const Section *section, GError **error)
{
    const Matrix *picks = section->picks;
    g_autofree char *title = g_strdup_printf("Each strategy's pick after %u executions, timed afresh",
                                             section->outcomes->design.confirm_after);
    page_heading(section->report->page, "The picks, confirmed");
    if (!matrix_draw(picks, section->report, title,
                     "From the first seed, beside the space's best point. Each is built as a user would keep it, with "
                     "its tile size a constant, which can make the compiler treat it otherwise than in the sweep. "
                     "proposals.csv says which point it is. A filter that admitted nothing is n/a.",
                     error))
        return false;
    g_autoptr(Table) table = table_new("Benchmark");
    for (const MatrixRow *row = picks->rows; row < picks->rows + picks->row_count; row++) {
        table_add_row(table);
        table_set_text(table, "Benchmark", row->name);
        for (const Cell *cell = row->cells; cell < row->cells + picks->columns; cell++) {
            g_autofree char *link = g_strconcat(cell->strategy, " link", NULL);
            table_add_column(table, cell->strategy);
            table_add_column(table, link);
            table_set_text(table, cell->strategy, cell_outcome(cell));
            if (*cell->file)
                table_set_format(table, link, "%s/%s", section->report->results_link, cell->file);
        }
    }
    page_fold_begin(section->report->page, "Verdicts, with links to the sources");
    page_table(section->report->page, table);
    page_fold_end(section->report->page);
    return true;
}

static void set_seconds(Table *table, const char *column, double seconds)
{
    g_autofree char *text = units_seconds(seconds);
    table_set_text(table, column, text);
}

static void add_spaces(const Section *section)
{
    const Outcomes *outcomes = section->outcomes;
    g_autoptr(Table) table = table_new(
        "Benchmark,Benchmark link,Original,Best,Maximal speedup,Tile,Unroll,Drift,Noise,One hit rate,One working set");
    for (size_t i = 0; i < outcomes->finished->len; i++) {
        const Benchmark *benchmark = outcomes_at(outcomes, i);
        table_add_row(table);
        table_set_text(table, "Benchmark", benchmark->name);
        g_autofree char *path =
            g_strdup_printf(SPACE_FILE, section->report->results->folder, outcomes->design.suite, benchmark->name);
        table_set_format(table, "Benchmark link", SPACE_FILE "%s", section->report->results_link,
                         outcomes->design.suite, benchmark->name,
                         g_file_test(path, G_FILE_TEST_EXISTS) ? "" : PACKED_SUFFIX);
        set_seconds(table, "Original", benchmark->original_seconds);
        set_seconds(table, "Best", benchmark->best_seconds);
        table_set_text(table, "Maximal speedup",
                       phrase_ratio(benchmark->original_seconds / benchmark->best_seconds).text);
        table_set_number(table, "Tile", fact(outcomes, benchmark, "best_tile"));
        table_set_number(table, "Unroll", fact(outcomes, benchmark, "best_unroll"));
        table_set_text(table, "Drift", phrase_noise(fact(outcomes, benchmark, "drift")).text);
        table_set_text(table, "Noise", phrase_noise(fact(outcomes, benchmark, "noise")).text);
        set_seconds(table, "One hit rate", fact(outcomes, benchmark, "hit_rate_seconds"));
        set_seconds(table, "One working set", fact(outcomes, benchmark, "working_set_seconds"));
    }
    page_heading(section->report->page, "The spaces");
    page_paragraph(section->report->page,
                   "Drift is the spread of the original's running median, and noise that of single times of the "
                   "original or of a leader, whichever is larger. "
                   "The last two columns are what the models took. The command replay reads the linked files.");
    page_table(section->report->page, table);
}

bool search_study_report(const StudyReport *report, GError **error)
{
    g_autoptr(Outcomes) outcomes = outcomes_read(report->results, report->suite, error);
    if (!outcomes)
        return false;
    g_autoptr(Matrix) picks = matrix_new(report->results, outcomes->design.suite, BEST_POINT);
    g_autoptr(Table) executions = executions_table(outcomes);
    const Section section = {outcomes, executions, picks, report};
    add_findings(&section);
    add_introduction(&section);
    if (!claims_decide(report, outcomes->pending == 0 ? outcomes : NULL, error))
        return false;
    if (outcomes->finished->len == 0)
        return true;
    if (report->plots && outcomes->improvable > 0) {
        page_heading(report->page, "Trade-off graphs");
        if (!draw_trade_offs(outcomes, report, error))
            return false;
    }
    executions_show(executions, outcomes, report);
    if (!add_picks(&section, error))
        return false;
    add_spaces(&section);
    return !report->plots || draw_spaces(outcomes, report, error);
}
