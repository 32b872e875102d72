#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/drop_in.h"
#include "cli/output.h"
#include "cli/standing.h"
#include "cli/verdicts.h"

enum { MAX_THREADS = 1024 };

static bool parse(DropIn *tune, int argc, char **argv, GError **error)
{
    g_autofree char *seconds = NULL, *threads = NULL;
    gboolean reassociates = false;
    const GOptionEntry own[] = {
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &seconds, "Seconds that the search may take", "S"},
        {"threads", 0, 0, G_OPTION_ARG_FILENAME, &threads, "Share parallel loops among so many OpenMP threads", "N"},
        {"reassociate", 0, 0, G_OPTION_ARG_NONE, &reassociates, "Let sums change their order, and so round otherwise",
         NULL},
        {0},
    };
    const Usage usage = {
        .summary = "Searches transformations of a kernel's loops, confirms the winner with fresh trials, and writes a\n"
                   "drop-in replacement. If nothing wins, it writes the original. Ctrl-C ends the search early.",
        .examples = "Examples:\n  cachetrial tune mxm.c --set n=300 -o mxm_tuned.c\n"
                    "  cachetrial tune src/solver.c -p build --function relax --threads 4 -o src/solver_tuned.c",
        .shared = OPTION_BUDGET | OPTIONS_FILTERS,
        .own = own,
    };
    guint64 count = 1;
    if (!drop_in_parse(tune, usage, argc, argv, error) ||
        (seconds && !options_seconds("--time", seconds, &tune->seconds, error)) ||
        (threads && !options_integer("--threads", threads, 1, MAX_THREADS, &count, error)))
        return false;
    tune->threads = (unsigned)count;
    tune->reassociates = reassociates;
    return (count == 1 && !reassociates) || g_str_equal(tune->strategy->name, "tune/auto") ||
           fail_input(error, "%s has no use for --threads or --reassociate; leave them out, or use --strategy auto",
                      tune->strategy->name);
}

/* The file is written by now, so a roof that cannot be measured is only a note. */
static void explain(const DropIn *tune, const Judgement *written)
{
    if (tune->threads > 1 && strstr(tune->proposal.detail, " threads") && written->verdict == VERDICT_FASTER)
        output_say(tune->options.csv, "Build it with -fopenmp, and run it with OMP_PROC_BIND=close OMP_PLACES=cores.");
    if (interrupt_is_pending() || tune->kernel->bytes == 0)
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *standing =
        standing_describe(tune->kernel, written->median_seconds, tune->threads, trials_settings(tune->trials), &error);
    if (standing)
        output_say(tune->options.csv, "%s", standing);
    else
        progress_note(output_progress(), "no roofline: %s", error->message);
}

static bool write_best(const DropIn *tune, GError **error)
{
    const char *original = tune->kernel->function->text;
    const Judgement *tuned = drop_in_judgement(tune);
    if (!tuned)
        return drop_in_write_original(tune, original, tune->proposal.detail, error);
    if (tuned->verdict == VERDICT_FASTER)
        return drop_in_write_proposal(tune, error);
    g_autofree char *reason =
        g_strdup_printf("fresh trials did not confirm the best candidate (%s)", tune->proposal.detail);
    return drop_in_write_original(tune, original, reason, error);
}

static void note_loops(const Function *function)
{
    for (unsigned r = 0; r < function->refusals->len; r++) {
        const Refusal *refusal = g_ptr_array_index(function->refusals, r);
        progress_note(output_progress(), "%s:%u: %s", function->path, refusal->line, refusal->reason);
    }
    for (unsigned r = 0; r < function->regions->len; r++) {
        const Region *region = g_ptr_array_index(function->regions, r);
        if (region->openmp_line > 0)
            progress_note(output_progress(),
                          "%s:%u: a build with -fopenmp will keep these loops as they are; --threads N tunes for one",
                          function->path, region->openmp_line);
    }
}

static bool search_and_write(DropIn *tune, GError **error)
{
    const Function *function = tune->kernel->function;
    note_loops(function);
    if (function->regions->len == 0)
        return drop_in_write_original(tune, function->text, "it has no loop that can be transformed", error);
    if (!drop_in_try(tune, error))
        return false;
    verdicts_print(tune->judgements, tune->log, tune->options.csv);
    if (!write_best(tune, error))
        return false;
    const Judgement *tuned = drop_in_judgement(tune);
    explain(tune, tuned && tuned->verdict == VERDICT_FASTER ? tuned : &g_array_index(tune->judgements, Judgement, 0));
    return true;
}

int command_tune(int argc, char **argv)
{
    g_auto(DropIn) tune = {.command = "tune", .variant = "tuned", .finishes_early = true};
    g_autoptr(GError) error = NULL;
    if (!parse(&tune, argc, argv, &error) || !drop_in_load(&tune, &error) || !search_and_write(&tune, &error))
        return output_error(error);
    const int status = drop_in_finish(&tune, "Tuning");
    interrupt_deliver();
    return status;
}
