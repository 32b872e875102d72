#include "study/claims.h"
#include "study/preload/figures.h"
#include "study/preload/measures.h"
#include "study/preload/study.h"
#include "study/speedups.h"

#include <math.h>

/* Functions with a smaller share of their workload's cycles are in the CSV alone. */
static const double SHOWN_SHARE = 0.02;

static void evidence_clear(Evidence *evidence)
{
    model_tables_clear(&evidence->tables);
    matrix_free(evidence->matrix);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)

static double figure_of(const Evidence *evidence, const char *measure, const char *group, const char *argument)
{
    return preload_estimate(evidence, measure, (const char *[]){group, argument, NULL}).value;
}

static double original_cycles(const Evidence *evidence, const char *workload)
{
    return model_cycles(&evidence->tables, workload, ORIGINAL_SCHEDULE, evidence->queue, "cycles");
}

static bool is_simulated(const Evidence *evidence, const MatrixRow *row)
{
    return isfinite(original_cycles(evidence, row->name));
}

static size_t count_pending(const Evidence *evidence)
{
    size_t pending = 0;
    for (const MatrixRow *row = evidence->matrix->rows; row < evidence->matrix->rows + evidence->matrix->row_count;
         row++) {
        const bool is_due =
            !is_simulated(evidence, row) && !skips_have(evidence->results, evidence->matrix->suite, row->name);
        pending += !row->failure && (is_due || (*row->function && !row->is_finished));
    }
    return pending;
}

static void find_model(const Evidence *evidence, const StudyReport *report)
{
    g_autoptr(GString) stalls = g_string_new(NULL), speedups = g_string_new(NULL);
    for (const MatrixRow *row = evidence->matrix->rows; row < evidence->matrix->rows + evidence->matrix->row_count;
         row++) {
        if (!isfinite(figure_of(evidence, "stalls", row->name, NULL)))
            continue;
        const char *joint = stalls->len > 0 ? ", " : "";
        g_string_append_printf(stalls, "%s%s %.1f%%", joint, row->name,
                               100 * figure_of(evidence, "stalls", row->name, NULL));
        g_string_append_printf(speedups, "%s%s %s / %s", joint, row->name,
                               phrase_ratio(figure_of(evidence, "speedup", row->name, "paper")).text,
                               phrase_ratio(figure_of(evidence, "speedup", row->name, "auto")).text);
    }
    if (stalls->len > 0) {
        study_finding(report, "Simulated data stalls, blocking cache", "%s.", stalls->str);
        study_finding(report, "Simulated speedup over that, paper / auto", "%s.", speedups->str);
    }
    if (isfinite(figure_of(evidence, "saved", "stalled", "auto")))
        study_finding(report, "Preloading alone",
                      "Where data stalls are at least 10%% of the cycles with a queue of %g, preload/auto saves %.1f%% "
                      "of the cycles on average, or %.1f%% of the stalls. preload/paper saves %.1f%%, or %.1f%%.",
                      evidence->queue, 100 * figure_of(evidence, "saved", "stalled", "auto"),
                      100 * figure_of(evidence, "hidden", "stalled", "auto"),
                      100 * figure_of(evidence, "saved", "stalled", "paper"),
                      100 * figure_of(evidence, "hidden", "stalled", "paper"));
}

/* What preload/auto gains with the same queue, which is the model's counterpart of prefetching on the host. */
static double model_gain(const Evidence *evidence, const char *workload)
{
    return 1 / (1 - figure_of(evidence, "saved", workload, "auto"));
}

static void find_host(const Evidence *evidence, const StudyReport *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const MatrixRow *row = evidence->matrix->rows; row < evidence->matrix->rows + evidence->matrix->row_count;
         row++) {
        if (cell_has_failed(row->cells)) {
            report->findings->failures++;
            study_finding(report, "Failed", "%s under " HOST_STRATEGY " (%s): %s.", row->name, cell_outcome(row->cells),
                          row->cells->judgement->detail);
        } else if (row->cells->state == CELL_MEASURED) {
            g_string_append_printf(text, "%s%s %s, %s", text->len > 0 ? "; " : "", row->name,
                                   phrase_speedup(row->cells->judgement).text, cell_outcome(row->cells));
            if (is_simulated(evidence, row))
                g_string_append_printf(text, ", against %s", phrase_ratio(model_gain(evidence, row->name)).text);
        }
    }
    if (text->len > 0)
        study_finding(report, "Prefetching on this machine against the model", "%s.", text->str);
}

static void show_functions(const Evidence *evidence, const StudyReport *report)
{
    const Table *functions = evidence->tables.of[MODEL_FUNCTIONS];
    g_autoptr(Table) table = table_new("Workload,Function,Share of cycles,Data stalls,Static distance,Dynamic distance,"
                                       "Overlap,Normalised distance");
    static const char *const means[][2] = {{"Static distance", "static_distance"},
                                           {"Dynamic distance", "dynamic_distance"},
                                           {"Overlap", "overlap"},
                                           {"Normalised distance", "normalised_distance"}};
    for (size_t row = 0; row < table_row_count(functions); row++) {
        const char *workload = table_text(functions, row, "workload");
        const double cycles = table_number(functions, row, "cycles");
        const double share = cycles / original_cycles(evidence, workload);
        if (!g_str_equal(table_text(functions, row, "variant"), ORIGINAL_SCHEDULE) || !(share >= SHOWN_SHARE))
            continue;
        table_add_row(table);
        table_set_text(table, "Workload", workload);
        table_set_text(table, "Function", table_text(functions, row, "function"));
        table_set_format(table, "Share of cycles", "%.1f%%", 100 * share);
        table_set_format(table, "Data stalls", "%.1f%%", 100 * table_number(functions, row, "dcache") / cycles);
        for (size_t m = 0; m < G_N_ELEMENTS(means); m++)
            table_set_text(table, means[m][0], phrase_number(table_number(functions, row, means[m][1])).text);
    }
    page_fold_begin(report->page, "The original's functions, with their mean load-use distances in cycles");
    page_table(report->page, table);
    page_fold_end(report->page);
}

static void show_strategies(const Evidence *evidence, const StudyReport *report)
{
    const Table *cycles = evidence->tables.of[MODEL_CYCLES];
    g_autoptr(Table) table = table_new("Workload,Strategy,What it did");
    for (size_t row = 0; row < table_row_count(cycles); row++) {
        if (!*table_text(cycles, row, "detail") || table_number(cycles, row, "queue") != evidence->queue)
            continue;
        table_add_row(table);
        table_set_text(table, "Workload", table_text(cycles, row, "workload"));
        table_set_text(table, "Strategy", table_text(cycles, row, "variant"));
        table_set_text(table, "What it did", table_text(cycles, row, "detail"));
    }
    for (const MatrixRow *row = evidence->matrix->rows; row < evidence->matrix->rows + evidence->matrix->row_count;
         row++) {
        if (!*row->cells->detail)
            continue;
        table_add_row(table);
        table_set_text(table, "Workload", row->name);
        table_set_text(table, "Strategy", HOST_STRATEGY);
        table_set_text(table, "What it did", row->cells->detail);
    }
    page_fold_begin(report->page, "What each strategy did");
    page_table(report->page, table);
    page_fold_end(report->page);
}

static bool draw_host(const Evidence *evidence, const StudyReport *report, GError **error)
{
    const Matrix *matrix = evidence->matrix;
    g_autofree SpeedupRow *rows = g_new(SpeedupRow, 2 * matrix->row_count);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    size_t count = 0;
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++) {
        if (!row->is_finished || !is_simulated(evidence, row))
            continue;
        const Judgement none = {.speedup = NAN, .speedup_low = NAN, .speedup_high = NAN, .noise = NAN};
        const Judgement *timed = row->cells->judgement ? row->cells->judgement : &none;
        const double gain = model_gain(evidence, row->name);
        char *own[] = {g_strconcat(row->name, ", in-order model", NULL), g_strdup(phrase_ratio(gain).text),
                       g_strconcat(row->name, ", this machine", NULL), g_strdup(phrase_speedup(timed).text)};
        for (size_t t = 0; t < G_N_ELEMENTS(own); t++)
            g_ptr_array_add(texts, own[t]);
        rows[count++] = (SpeedupRow){own[0], gain, NAN, NAN, NAN, true, own[1], "simulated"};
        rows[count++] = (SpeedupRow){own[2],
                                     timed->speedup,
                                     timed->speedup_low,
                                     timed->speedup_high,
                                     timed->noise,
                                     cell_is(row->cells, VERDICT_FASTER) || cell_is(row->cells, VERDICT_SLOWER),
                                     own[3],
                                     cell_outcome(row->cells)};
    }
    if (count == 0)
        return true;
    static const char description[] =
        "preload/auto on the model with the same queue, and preload/host with its 95% interval.";
    page_heading(report->page, "On this machine");
    g_autofree char *stem = study_figure(report, "host", NULL, description), *note = study_footnote(report);
    const SpeedupChart chart = {.caption = {"Asking early: an in-order model and this machine", description, note},
                                .axis_title = "speedup over the original",
                                .rows = rows,
                                .count = count};
    return speedup_chart_draw(&chart, stem, error);
}

static bool show_figures(const Evidence *evidence, const StudyReport *report, const char *machine, GError **error)
{
    static const char *const headings[MODEL_FIGURE_COUNT] = {"Time distributions", "A non-blocking cache",
                                                             "Load-use distances", "Preloading"};
    g_autofree char *note = g_strdup_printf("Simulated (%.*s). %s", (int)strcspn(machine, ":"), machine,
                                            table_text(report->results->suites, report->suite, "note"));
    for (ModelFigure figure = 0; figure < MODEL_FIGURE_COUNT; figure++) {
        if (report->plots) {
            page_heading(report->page, headings[figure]);
            g_autofree char *stem =
                study_figure(report, model_figure_name(figure), NULL, model_figure_description(figure));
            if (!model_figure_draw(figure, &evidence->tables, note, stem, error))
                return false;
        }
        if (figure == FIGURE_DISTANCES)
            show_functions(evidence, report);
    }
    show_strategies(evidence, report);
    return !report->plots || draw_host(evidence, report, error);
}

bool preload_study_report(const StudyReport *report, GError **error)
{
    const char *suite = table_text(report->results->suites, report->suite, "suite");
    g_auto(Evidence) evidence = {report->results, .matrix = matrix_new(report->results, suite, HOST_STRATEGY)};
    if (!preload_read_tables(report->results, suite, &evidence.tables, error))
        return false;
    evidence.queue = model_chosen_queue(&evidence.tables);
    const size_t pending = count_pending(&evidence);
    g_autofree char *left = g_strdup_printf("%zu of its workloads are not simulated or not timed", pending);
    if (pending > 0)
        study_unfinished(report, left);
    find_model(&evidence, report);
    find_host(&evidence, report);

    const Table *cycles = evidence.tables.of[MODEL_CYCLES];
    g_autoptr(Table) receipt = table_row_count(cycles) > 0
                                   ? preload_read_receipt(report->results, suite, table_text(cycles, 0, "workload"))
                                   : NULL;
    study_section(report);
    if (receipt) {
        g_autofree char *text = g_strdup_printf(
            "Each workload was compiled for a model of an in-order VLIW machine (%s) and simulated cycle by cycle, so "
            "the counts are exact. Every schedule passed an independent checker, and with every queue gave the output "
            "of a native build with %s-bit pointers. The compiler, the simulator and the programs stand in for the "
            "paper's, which are not public.",
            table_text(receipt, 0, "machine"), table_text(receipt, 0, "native_pointer_bits"));
        page_paragraph(report->page, text);
    }
    return claims_decide(report, pending == 0 ? &evidence : NULL, error) &&
           (!receipt || show_figures(&evidence, report, table_text(receipt, 0, "machine"), error));
}
