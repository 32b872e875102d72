#include "cli/commands.h"
#include "cli/drop_in.h"
#include "cli/output.h"
#include "cli/verdicts.h"

static const Usage USAGE = {
    .summary = "Searches transformations of a kernel's loops, confirms the winner with fresh trials, and writes a\n"
               "drop-in replacement. If nothing wins, it writes the original.",
    .examples = "Example:\n  cachetrial tune mxm.c --set n=300 -o mxm_tuned.c",
    .shared = OPTION_BUDGET | OPTIONS_FILTERS,
};

static bool search_and_write(DropIn *tune, GError **error)
{
    const Function *function = tune->kernel->function;
    for (unsigned r = 0; r < function->refusals->len; r++) {
        const Refusal *refusal = g_ptr_array_index(function->refusals, r);
        progress_note(output_progress(), "%s:%u: %s", function->path, refusal->line, refusal->reason);
    }
    if (function->regions->len == 0)
        return drop_in_write_original(tune, function->text, "it has no loop that can be transformed", error);
    if (!drop_in_try(tune, error))
        return false;
    verdicts_print(tune->judgements, tune->log, tune->options.csv);
    const Judgement *tuned = drop_in_judgement(tune);
    if (!tuned)
        return drop_in_write_original(tune, function->text, tune->proposal.detail, error);
    if (tuned->verdict == VERDICT_FASTER)
        return drop_in_write_proposal(tune, error);
    g_autofree char *reason =
        g_strdup_printf("fresh trials did not confirm the best candidate (%s)", tune->proposal.detail);
    return drop_in_write_original(tune, function->text, reason, error);
}

int command_tune(int argc, char **argv)
{
    g_auto(DropIn) tune = {.command = "tune", .variant = "tuned"};
    g_autoptr(GError) error = NULL;
    if (!drop_in_parse(&tune, USAGE, argc, argv, &error) || !drop_in_load(&tune, &error) ||
        !search_and_write(&tune, &error))
        return output_error(error);
    return drop_in_finish(&tune, "Tuning");
}
