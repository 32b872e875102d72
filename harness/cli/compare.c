#include "study/compare/compare.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "study/report.h"

static void print_panel(const Panel *panel)
{
    output_print("%s\n%s%s\n", panel->title, panel->legend ? panel->legend : "", panel->legend ? "\n" : "");
    if (table_row_count(panel->view) > 0)
        output_table(panel->view, false);
    else
        output_print("(nothing)\n");
    output_print("\n");
}

/* `chosen` is PANEL_COUNT unless the user named a table. */
static void print_overview(const Overview *overview, PanelKind chosen, bool as_csv)
{
    if (as_csv)
        output_table(overview->panels[chosen < PANEL_COUNT ? chosen : PANEL_SPEEDUPS].tidy, true);
    for (PanelKind kind = 0; !as_csv && kind < PANEL_COUNT; kind++) {
        const bool is_usual =
            kind == PANEL_DIFFERENCES || (kind != PANEL_SPEEDUPS && table_row_count(overview->panels[kind].view) > 0);
        if (kind == PANEL_RUNS || (chosen < PANEL_COUNT ? kind == chosen : is_usual))
            print_panel(&overview->panels[kind]);
    }
    for (guint i = 0; i < overview->warnings->len; i++)
        output_say(as_csv, "%s", (const char *)overview->warnings->pdata[i]);
}

int command_compare(int argc, char **argv)
{
    g_autofree char *table = NULL;
    const GOptionEntry own[] = {
        {"table", 0, 0, G_OPTION_ARG_FILENAME, (void *)&table,
         "Print only runs, differences, claims, matrix, rates, trade-off or speedups (the default with --csv)", "NAME"},
        {0},
    };
    const Usage usage = {
        .operands = "results/A results/B...",
        .summary =
            "Puts runs side by side: what differs between their platforms and inputs, their claims, the matrix,\n"
            "absolute rates, and searches pooled over platforms. --out adds CSV, LaTeX, figures and a page.",
        .examples = "Examples:\n  cachetrial compare results/gcc results/clang --out plots/compilers\n"
                    "  cachetrial compare results/* --table claims --csv",
        .shared = OPTION_OUT | OPTION_CSV,
        .own = own,
    };
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    PanelKind chosen = PANEL_COUNT;
    if (!options_parse(&usage, argc, argv, &options, &error) || (table && !panel_parse(table, &chosen, &error)))
        return output_error(error);
    if (options.operand_count < 2) {
        fail_input(&error, "compare takes two or more runs' folders; try `cachetrial compare results/A results/B`");
        return output_error(error);
    }
    g_autoptr(GPtrArray) runs = runs_open(options.operands, output_progress(), &error);
    g_autoptr(Overview) overview = runs ? overview_new(runs, &error) : NULL;
    if (!overview || (options.out && !overview_write(overview, options.out, output_progress(), &error)))
        return output_error(error);
    print_overview(overview, chosen, options.csv);
    if (options.out)
        output_say(options.csv, "Page: %s/" REPORT_PAGE, options.out);
    return STATUS_DONE;
}
