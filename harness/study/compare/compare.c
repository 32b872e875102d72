#include "study/compare/compare.h"

#include "study/compare/differences.h"
#include "study/compare/pooled.h"
#include "study/compare/tidy.h"
#include "study/compare/views.h"

#define SPEEDUP_LEGEND "Speedup over the run's own original. ~ is inconclusive, and same means left unchanged."

static const struct {
    const char *name, *title, *legend;
    Table *(*view)(const GPtrArray *runs, const Table *tidy);
} PANELS[PANEL_COUNT] = {
    [PANEL_RUNS] = {"runs", "Runs", NULL, view_runs},
    [PANEL_DIFFERENCES] = {"differences", "What differs", NULL, view_differences},
    [PANEL_CLAIMS] = {"claims", "Claims", "yes is reproduced, no is not reproduced, and ? is inconclusive.",
                      view_claims},
    [PANEL_MATRIX] = {"matrix", "The matrix", SPEEDUP_LEGEND, view_matrix},
    [PANEL_RATES] = {"rates", "Absolute rates",
                     "On one core. GB/s, the arrays' bytes over the time, is for kernels with no count of operations.",
                     view_rates},
    [PANEL_TRADE_OFF] = {"trade-off", "Searches, pooled",
                         "The share of cases that reached a level after so many executions, averaged over the levels "
                         "from 50% to 100%.",
                         view_pooled},
    [PANEL_SPEEDUPS] = {"speedups", "The other studies' speedups", SPEEDUP_LEGEND, view_speedups},
};

bool panel_parse(const char *name, PanelKind *kind, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (*kind = 0; *kind < PANEL_COUNT; (*kind)++) {
        if (g_ascii_strcasecmp(name, PANELS[*kind].name) == 0)
            return true;
        g_string_append_printf(names, " %s", PANELS[*kind].name);
    }
    return fail_input(error, "there is no table '%s'; choose from:%s", name, names->str);
}

static Table *matrix_rows(const GPtrArray *runs, const Table *speedups)
{
    Table *table = table_new(SPEEDUP_COLUMNS);
    for (size_t row = 0; row < table_row_count(speedups); row++)
        if (is_matrix_row(runs, speedups, row))
            table_copy_row(table, speedups, row);
    return table;
}

static void add_warnings(Overview *overview)
{
    for (guint i = 0; i < overview->runs->len; i++) {
        const Run *run = overview->runs->pdata[i];
        if (run->findings.is_unfinished)
            g_ptr_array_add(
                overview->warnings,
                g_strdup_printf("The run %s is unfinished, so only what it has finished is shown.", run->name));
        if (run->findings.failures > 0)
            g_ptr_array_add(overview->warnings,
                            g_strdup_printf("Something failed in the run %s; its own report says what.", run->name));
    }
    const Table *differences = overview->panels[PANEL_DIFFERENCES].tidy;
    if (row_where(differences, NULL, "kind", "input") >= 0)
        g_ptr_array_add(overview->warnings,
                        g_strdup("The runs differ in their inputs, such as profile, sizes or flags, so "
                                 "not every difference in the results is the platform's."));
    if (row_where(differences, NULL, "fact", "commit") >= 0)
        g_ptr_array_add(overview->warnings, g_strdup("The runs were made by different commits of cachetrial."));
}

Overview *overview_new(const GPtrArray *runs, GError **error)
{
    Table *pooled = pooled_table(runs, error);
    if (!pooled)
        return NULL;
    Table *speedups = tidy_speedups(runs);
    Table *const tables[PANEL_COUNT] = {
        [PANEL_RUNS] = tidy_runs(runs),
        [PANEL_DIFFERENCES] = differences_table(runs),
        [PANEL_CLAIMS] = tidy_claims(runs),
        [PANEL_MATRIX] = matrix_rows(runs, speedups),
        [PANEL_RATES] = tidy_rates(runs, speedups),
        [PANEL_TRADE_OFF] = pooled,
        [PANEL_SPEEDUPS] = speedups,
    };
    Overview *overview = g_new(Overview, 1);
    *overview = (Overview){.runs = runs, .warnings = g_ptr_array_new_with_free_func(g_free)};
    for (PanelKind kind = 0; kind < PANEL_COUNT; kind++)
        overview->panels[kind] = (Panel){PANELS[kind].name, PANELS[kind].title, PANELS[kind].legend, tables[kind],
                                         PANELS[kind].view(runs, tables[kind])};
    add_warnings(overview);
    return overview;
}

void overview_free(Overview *overview)
{
    if (!overview)
        return;
    for (PanelKind kind = 0; kind < PANEL_COUNT; kind++) {
        table_free(overview->panels[kind].tidy);
        table_free(overview->panels[kind].view);
    }
    g_ptr_array_unref(overview->warnings);
    g_free(overview);
}
