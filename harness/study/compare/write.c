/* An overview's files. */
#include "base/files.h"
#include "plot/figure.h"
#include "study/compare/compare.h"
#include "study/compare/figures.h"
#include "study/compare/pooled.h"
#include "study/report.h"
#include "table/csv.h"
#include "table/latex.h"

static bool write_tables(const Overview *overview, const char *folder, GError **error)
{
    g_autoptr(GString) inputs = g_string_new(NULL);
    for (const Panel *panel = overview->panels; panel < overview->panels + PANEL_COUNT; panel++) {
        g_autofree char *csv = g_strdup_printf("%s/%s.csv", folder, panel->name),
                        *tex = g_strdup_printf("%s/%s.tex", folder, panel->name), *latex = table_to_latex(panel->view);
        if (!table_write(panel->tidy, csv, error) || !file_write(tex, latex, -1, error))
            return false;
        if (table_row_count(panel->view) == 0)
            continue;
        g_string_append_printf(inputs, "\\section*{%s}\n", panel->title);
        latex_append_text(inputs, panel->legend ? panel->legend : "");
        g_string_append_printf(inputs, "\\par\\nopagebreak\\medskip\n\\input{%s}\n", panel->name);
    }
    g_autofree char *path = g_build_filename(folder, "tables.tex", NULL);
    return page_write_template("harness/study/compare/tables.tex", (const char *[]){"tables", inputs->str, NULL}, path,
                               error);
}

static void find_contradictions(const Overview *overview, Page *page)
{
    const Table *claims = overview->panels[PANEL_CLAIMS].view;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(claims); row++)
        if (*table_text(claims, row, "Note"))
            g_string_append_printf(names, "%s%s/%s", names->len ? ", " : "The runs contradict each other on ",
                                   table_text(claims, row, "Suite"), table_text(claims, row, "Claim"));
    if (table_row_count(claims) > 0)
        page_finding(page, "Claims",
                     g_string_append(names, names->len ? "." : "No two runs contradict each other.")->str);
}

static void find_differences(const Overview *overview, Page *page)
{
    const Table *differences = overview->panels[PANEL_DIFFERENCES].view;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(differences); row++)
        if (*table_text(differences, row, "Kind") && !g_str_equal(table_text(differences, row, "Kind"), "input"))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "They differ in ",
                                   table_text(differences, row, "Fact"));
    page_finding(page, "Platforms", g_string_append(names, names->len ? "." : "All runs are of one platform.")->str);
}

static void add_claim_details(const Overview *overview, Page *page)
{
    const Table *view = overview->panels[PANEL_CLAIMS].view, *claims = overview->panels[PANEL_CLAIMS].tidy;
    g_autoptr(Table) table = table_new("Claim,Run,Verdict,Scale,Rule and figure (95% interval)");
    for (size_t claim = 0; claim < table_row_count(view); claim++) {
        const char *suite = table_text(view, claim, "Suite"), *name = table_text(view, claim, "Claim");
        for (size_t row = 0, shown = 0; row < table_row_count(claims); row++) {
            if (!g_str_equal(table_text(claims, row, "claim"), name) ||
                !g_str_equal(table_text(claims, row, "suite"), suite))
                continue;
            table_add_row(table);
            if (shown++ == 0)
                table_set_format(table, "Claim", "%s/%s: %s", suite, name, table_text(claims, row, "says"));
            table_set_text(table, "Run", table_text(claims, row, "run"));
            table_set_text(table, "Verdict", table_text(claims, row, "verdict"));
            table_set_text(table, "Scale", table_text(claims, row, "scale"));
            table_set_text(table, "Rule and figure (95% interval)", table_text(claims, row, "detail"));
        }
    }
    page_fold_begin(page, "The figures behind the verdicts");
    page_table(page, table);
    page_fold_end(page);
}

static bool add_figures(const Overview *overview, PanelKind kind, Page *page, const char *folder, GError **error)
{
    const Table *tidy = overview->panels[kind].tidy;
    switch (kind) {
    case PANEL_MATRIX:
        return figures_draw_matrix(overview->runs, tidy, overview->panels[PANEL_RATES].tidy, page, folder, error);
    case PANEL_RATES:
        return figures_draw_rates(overview->runs, tidy, page, folder, error);
    case PANEL_TRADE_OFF:
        return pooled_draw(tidy, page, folder, error);
    default:
        return true;
    }
}

static void add_files(const Overview *overview, Page *page)
{
    g_autoptr(Table) table = table_new("Table,CSV,CSV link,LaTeX,LaTeX link");
    for (const Panel *panel = overview->panels; panel < overview->panels + PANEL_COUNT; panel++) {
        table_add_row(table);
        table_set_text(table, "Table", panel->title);
        for (size_t i = 1; i < table_column_count(table); i++)
            table_set_format(table, table_column_name(table, i), "%s.%s", panel->name, i <= 2 ? "csv" : "tex");
    }
    page_section(page, "Files");
    page_table(page, table);
}

static bool write_page(const Overview *overview, const char *folder, Progress *progress, GError **error)
{
    g_autofree char *subtitle = g_strdup_printf("%u runs, judged afresh from their trials", overview->runs->len);
    g_autoptr(Page) page = page_new("Platforms compared", subtitle);
    const bool can_draw = figure_can_draw(progress);
    if (!can_draw)
        page_warning(page, "There are no figures because gnuplot was not installed.");
    for (guint i = 0; i < overview->warnings->len; i++)
        page_warning(page, overview->warnings->pdata[i]);
    find_differences(overview, page);
    find_contradictions(overview, page);
    for (PanelKind kind = 0; kind < PANEL_COUNT; kind++) {
        const Panel *panel = &overview->panels[kind];
        if (table_row_count(panel->view) == 0)
            continue;
        progress_update(progress, "drawing", (double)kind / (double)PANEL_COUNT);
        page_section(page, panel->title);
        if (can_draw && !add_figures(overview, kind, page, folder, error))
            return false;
        if (panel->legend)
            page_paragraph(page, panel->legend);
        page_table(page, panel->view);
        if (kind == PANEL_CLAIMS)
            add_claim_details(overview, page);
    }
    add_files(overview, page);
    g_autofree char *path = g_build_filename(folder, REPORT_PAGE, NULL);
    return page_write(page, path, error);
}

/* A run has a claims.csv and an index.html of its own. */
static bool check_folder(const Overview *overview, const char *folder, GError **error)
{
    g_autofree char *manifest = g_build_filename(folder, "manifest.csv", NULL);
    bool is_taken = g_file_test(manifest, G_FILE_TEST_EXISTS);
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    for (guint i = 0; i < overview->runs->len; i++) {
        g_autofree char *plots = report_folder(((const Run *)overview->runs->pdata[i])->results->folder, NULL),
                        *whole_plots = g_canonicalize_filename(plots, NULL);
        is_taken |= g_str_equal(whole, whole_plots);
    }
    return !is_taken || fail_input(error, "%s: this folder belongs to a run; give --out another", folder);
}

bool overview_write(const Overview *overview, const char *folder, Progress *progress, GError **error)
{
    return check_folder(overview, folder, error) && folder_create(folder, error) &&
           write_tables(overview, folder, error) && write_page(overview, folder, progress, error);
}
