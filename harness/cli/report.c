#include "cli/report.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "study/compare/pairs.h"
#include "study/report.h"
#include "study/run.h"
#include "table/csv.h"

int print_findings(const Findings *findings, const char *results, const char *plots)
{
    output_print("%s\nResults: %s\nReport:  %s/" REPORT_PAGE "\n", findings->text->str, results, plots);
    return findings->failures > 0 ? STATUS_FAILED : STATUS_DONE;
}

/* Rewriting the file would hide an edit from `verify`, and the folder may be read-only. */
static void note_stale_claims(const Findings *findings, const char *results)
{
    g_autofree char *path = g_build_filename(results, "claims.csv", NULL);
    g_autoptr(Table) stored = table_read(path, NULL, NULL);
    g_autoptr(GArray) pairs = stored ? pairs_of(stored, findings->claims, "suite,claim,rule,verdict", "") : NULL;
    for (guint i = 0; pairs && i < pairs->len; i++)
        if (g_array_index(pairs, Pair, i).found < 0 || g_array_index(pairs, Pair, i).expected < 0)
            progress_note(output_progress(),
                          "%s has other claims or verdicts than this report, which judged them afresh; the command "
                          "that started the run rewrites it",
                          path);
}

int command_report(int argc, char **argv)
{
    const Usage usage = {
        .operands = "results/RUN",
        .summary = "Redraws a run's figures and report from its CSVs, into plots/RUN. The run may be unfinished.\n"
                   "A run that was split with --shard is merged first.",
        .shared = OPTION_OUT,
    };
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    if (!options_parse(&usage, argc, argv, &options, &error))
        return output_error(error);
    if (options.operand_count != 1) {
        fail_input(&error, "report takes one run's folder; try `cachetrial report results/RUN`");
        return output_error(error);
    }
    const char *results = options.operands[0];
    g_autofree char *plots = report_folder(results, options.out);
    g_auto(Findings) findings = {0};
    if (!run_report(results, plots, output_progress(), &findings, &error))
        return output_error(error);
    note_stale_claims(&findings, results);
    return print_findings(&findings, results, plots);
}
