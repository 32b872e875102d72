#include "cli/report.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "study/report.h"
#include "study/run.h"

int print_findings(const Findings *findings, const char *results, const char *plots)
{
    output_print("%s\nResults: %s\nReport:  %s/" REPORT_PAGE "\n", findings->text->str, results, plots);
    return findings->failures > 0 ? STATUS_FAILED : STATUS_DONE;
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
    return print_findings(&findings, results, plots);
}
