#include "study/matrix/study.h"

#include "base/units.h"
#include "plot/heat_map.h"
#include "study/claims.h"
#include "study/matrix/findings.h"
#include "study/speedups.h"

#include <math.h>

typedef struct {
    const Matrix *matrix;
    const StudyReport *report;
    const char *note; /* at the foot of each figure */
} Section;

static HeatCell heat_cell(const Cell *cell)
{
    HeatCell heat = {.kind = cell_has_failed(cell) ? HEAT_FAILED : HEAT_BLANK};
    if (cell->state != CELL_MEASURED || cell_has_failed(cell)) {
        g_strlcpy(heat.label, cell->state == CELL_NOT_APPLICABLE ? "n/a" : cell_outcome(cell), sizeof heat.label);
        return heat;
    }
    heat.kind = cell_is(cell, VERDICT_INCONCLUSIVE) ? HEAT_NEUTRAL : HEAT_RATIO;
    heat.ratio = cell->judgement->speedup;
    g_strlcpy(heat.label, phrase_ratio(heat.ratio).text, sizeof heat.label);
    g_strlcpy(heat.small_print, phrase_interval(cell->judgement).text, sizeof heat.small_print);
    return heat;
}

bool matrix_draw(const Matrix *matrix, const StudyReport *report, const char *title, const char *description,
                 GError **error)
{
    if (!report->plots || matrix->row_count == 0 || matrix->columns == 0)
        return true;
    g_autofree const char **names = g_new(const char *, matrix->row_count);
    g_autofree HeatCell *cells = g_new(HeatCell, matrix->row_count * matrix->columns);
    for (size_t row = 0; row < matrix->row_count; row++) {
        names[row] = matrix->rows[row].name;
        for (size_t column = 0; column < matrix->columns; column++)
            cells[(row * matrix->columns) + column] = heat_cell(&matrix->rows[row].cells[column]);
    }
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(g_free);
    g_autofree const char **members = g_new(const char *, matrix->columns);
    bool has_families = false;
    for (size_t column = 0; column < matrix->columns; column++) {
        const char *name = matrix->strategies[column], *slash = strchr(name, '/');
        members[column] = slash ? slash + 1 : name;
        g_ptr_array_add(families, g_strndup(name, (size_t)(members[column] - name)));
        has_families |= slash != NULL;
    }
    g_autofree char *note = study_footnote(report);
    const HeatMap map = {
        .caption = {title, "Median and 95% interval. Blue is faster, orange slower and grey inconclusive.", note},
        .scale_title = "speedup (original's time / variant's time)",
        .row_names = names,
        .column_names = members,
        .column_groups = has_families ? (const char *const *)families->pdata : NULL,
        .rows = matrix->row_count,
        .columns = matrix->columns,
        .cells = cells,
    };
    g_autofree char *stem = study_figure(report, "heat-map", NULL, description);
    return heat_map_draw(&map, stem, error);
}

/* The winner, or else what came nearest; NULL if nothing was timed. */
static const Cell *leader(const Matrix *matrix, const MatrixRow *row)
{
    const Cell *nearest = NULL;
    for (const Cell *cell = row->cells; cell < row->cells + matrix->columns; cell++)
        if (cell->judgement && !cell_has_failed(cell) &&
            (!nearest || cell->judgement->speedup > nearest->judgement->speedup))
            nearest = cell;
    return row->best ? row->best : nearest;
}

static bool draw_leaders(const Section *section, GError **error)
{
    const Matrix *matrix = section->matrix;
    g_autofree Judgement *judgements = g_new(Judgement, matrix->row_count);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++) {
        const Cell *cell = leader(matrix, row);
        if (!cell)
            continue;
        judgements[names->len] = *cell->judgement;
        g_ptr_array_add(names, g_strjoin(": ", row->name, cell->strategy, NULL));
    }
    if (!section->report->plots || names->len < 2)
        return true;
    g_autofree char *stem = study_figure(
        section->report, "best", NULL, "The best variant of each kernel that has one, over that kernel's noise floor.");
    return speedups_chart(judgements, (const char *const *)names->pdata, names->len, "The best variant of each kernel",
                          section->note, stem, error);
}

static void set_seconds(Table *table, const char *column, const Judgement *judgement)
{
    g_autofree char *text = units_seconds(judgement ? judgement->median_seconds : NAN);
    table_set_text(table, column, text);
}

static void add_overview(const Section *section)
{
    const Matrix *matrix = section->matrix;
    g_autoptr(Table) table = table_new(
        "Kernel,Data,Original,GFLOP/s,Winner,Winner's time,Winner's GFLOP/s,Speedup,95% interval,Noise floor");
    for (const MatrixRow *row = matrix->rows; row < matrix->rows + matrix->row_count; row++) {
        g_autofree char *bytes = isfinite(row->bytes) ? units_bytes(row->bytes) : NULL;
        table_add_row(table);
        table_set_text(table, "Kernel", row->name);
        table_set_text(table, "Data", bytes);
        table_set_text(table, "Original", row->failure);
        table_set_text(table, "Winner",
                       row->best                          ? row->best->strategy
                       : row->is_finished || row->failure ? "none"
                                                          : "pending");
        if (!row->is_finished)
            continue;
        set_seconds(table, "Original", row->original);
        table_set_text(table, "GFLOP/s", phrase_number(matrix_gflops(row, row->original)).text);
        table_set_text(table, "Noise floor", phrase_noise(row->control->noise).text);
        if (!row->best)
            continue;
        set_seconds(table, "Winner's time", row->best->judgement);
        table_set_text(table, "Winner's GFLOP/s", phrase_number(matrix_gflops(row, row->best->judgement)).text);
        table_set_text(table, "Speedup", phrase_ratio(row->best->judgement->speedup).text);
        table_set_text(table, "95% interval", phrase_interval(row->best->judgement).text);
    }
    page_table(section->report->page, table);
}

static void add_cell(const Section *section, Table *table, const MatrixRow *row, const Cell *cell)
{
    table_add_row(table);
    table_set_text(table, "Variant", cell->strategy);
    if (*cell->file)
        table_set_format(table, "Variant link", "%s/%s", section->report->results_link, cell->file);
    table_set_text(table, "Verdict", cell_outcome(cell));
    table_set_text(table, "What was done or why not", cell->detail);
    const Judgement *judgement = cell->judgement;
    if (!judgement)
        return;
    set_seconds(table, "Time", judgement);
    table_set_text(table, "GFLOP/s", phrase_number(matrix_gflops(row, judgement)).text);
    table_set_text(table, "Speedup", phrase_ratio(judgement->speedup).text);
    table_set_text(table, "95% interval", phrase_interval(judgement).text);
    table_set_text(table, "Failure", judgement->detail);
    if (judgement->role == ROLE_VARIANT && judgement->repeats_needed > 0)
        table_set_integer(table, "Repeats needed", judgement->repeats_needed);
}

static bool add_workload(const Section *section, const MatrixRow *row, GError **error)
{
    Page *page = section->report->page;
    g_autofree char *origin = g_strdup_printf("The function %s of %s%s%s.", row->function, row->file,
                                              *row->settings ? ", with " : "", row->settings);
    page_heading(page, row->name);
    page_paragraph(page, origin);
    if (row->failure) {
        page_paragraph(page, row->failure_detail);
        return true;
    }
    g_autoptr(Table) table = table_new("Variant,Variant link,Verdict,Time,GFLOP/s,Speedup,95% interval,Repeats needed,"
                                       "What was done or why not,Failure");
    if (row->is_finished)
        add_cell(section, table, row, &(Cell){CELL_MEASURED, "original", "", "", row->original});
    for (size_t i = 0; i < section->matrix->columns; i++)
        add_cell(section, table, row, &row->cells[i]);
    if (row->is_finished)
        add_cell(section, table, row, &(Cell){CELL_MEASURED, CONTROL_NAME, "the original again", "", row->control});
    page_table(page, table);
    if (!section->report->plots || !leader(section->matrix, row))
        return true;

    g_autofree char *title = g_strdup_printf("%s%s%s", row->name, *row->settings ? " at " : "", row->settings);
    page_fold_begin(page, "As a chart");
    g_autofree char *stem =
        study_figure(section->report, "kernel", row->name, "Each variant that was timed, and the control.");
    page_fold_end(page);
    return speedups_chart(&g_array_index(row->judgements, Judgement, 0), NULL, row->judgements->len, title,
                          section->note, stem, error);
}

static void add_introduction(const Section *section)
{
    const Table *suites = section->report->results->suites;
    size_t own = section->report->suite;
    g_autoptr(GString) text = g_string_new("Every strategy was asked for one variant of every kernel");
    if (*table_text(suites, own, "budget"))
        g_string_append_printf(text, ", and a search could spend %s executions", table_text(suites, own, "budget"));
    g_string_append_printf(text,
                           ". The variants were then verified, and timed afresh against the original in %u "
                           "interleaved rounds. %s",
                           section->matrix->repeats, table_text(suites, own, "note"));
    study_section(section->report);
    page_paragraph(section->report->page, text->str);
}

bool matrix_report(const StudyReport *report, GError **error)
{
    const Table *suites = report->results->suites;
    g_autoptr(Matrix) matrix = matrix_new(report->results, table_text(suites, report->suite, "suite"), NULL);
    g_autofree char *note = study_footnote(report);
    const Section section = {matrix, report, note};
    matrix_findings(matrix, report);
    add_introduction(&section);
    if (!claims_decide(report, report, error) ||
        !matrix_draw(matrix, report, "Speedup over the original",
                     "Each kernel under each strategy. Where a strategy does not apply (n/a) or "
                     "left the kernel unchanged, the kernel's table below gives the reason.",
                     error) ||
        !draw_leaders(&section, error))
        return false;
    add_overview(&section);
    for (size_t i = 0; i < matrix->row_count; i++)
        if (!add_workload(&section, &matrix->rows[i], error))
            return false;
    return true;
}
