#include "base/files.h"
#include "base/process.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/verdicts.h"
#include "stats/speedup.h"
#include "stats/summary.h"
#include "strategy/journal.h"
#include "study/speedups.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORKLOAD "tune"

enum { CANDIDATE_LIMIT_BYTES = 64 << 20, LEAST_ROUNDS = 8 };

static const double CONFIRMING_SECONDS = 6, TRIALS_IN_ROUND = 3;

/* The share of the progress that the search takes; confirming takes the rest. */
static const double SEARCH_SHARE = 0.75;

typedef struct {
    Options options;
    char *output;
    const Strategy *strategy;
    Caches caches;
    SearchSettings filters;
    Toolchain *toolchain;
    Kernel *kernel;
    Trials *trials;
    TrialLog *log;
    TableLog *journal;
    Proposal proposal;
} Tune;

static void tune_clear(Tune *tune)
{
    proposal_clear(&tune->proposal);
    g_clear_pointer(&tune->log, trial_log_free);
    g_clear_pointer(&tune->journal, table_log_close);
    trials_free(tune->trials);
    g_clear_pointer(&tune->kernel, kernel_free);
    toolchain_free(tune->toolchain);
    g_free(tune->output);
    options_clear(&tune->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tune, tune_clear)

/* What would keep the result from being written is found before the search, not after it. */
static bool check_output(const char *input, const char *output, GError **error)
{
    struct stat from;
    struct stat to;
    const bool exists = stat(output, &to) == 0;
    if (exists && stat(input, &from) == 0 && from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return fail_input(error, "-o %s would overwrite the original; name another file", output);
    if (exists && S_ISDIR(to.st_mode))
        return fail_input(error, "-o %s is a folder; name the file to write", output);
    g_autofree char *folder = g_path_get_dirname(output);
    return access(exists ? output : folder, W_OK) == 0 ||
           fail_input(error, "-o %s cannot be written: %s; name a file in a folder of yours", output,
                      g_strerror(errno));
}

static bool parse(Tune *tune, int argc, char **argv, GError **error)
{
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &tune->output, "The drop-in file to write", "OUT.c"},
        {0},
    };
    const Usage usage = {
        .operands = "FILE.c -o OUT.c",
        .summary = "Searches transformations of a kernel's loops, confirms the winner with fresh trials, and writes a\n"
                   "drop-in replacement. If nothing wins, it writes the original.",
        .examples = "Example:\n  cachetrial tune mxm.c --set n=300 -o mxm_tuned.c",
        .shared = OPTIONS_KERNEL | OPTIONS_TOOLCHAIN | OPTIONS_TRIALS | OPTION_OUT | OPTION_CSV | OPTION_CACHE |
                  OPTION_STRATEGY | OPTION_BUDGET | OPTIONS_FILTERS,
        .own = own,
    };
    const Options *options = &tune->options;
    if (!options_parse(&usage, argc, argv, &tune->options, error))
        return false;
    if (options->operand_count != 1 || !tune->output)
        return fail_input(error, "give one C file and the file to write, as in `cachetrial tune FILE.c -o OUT.c`");
    const size_t least = stats_least_count(SPEEDUP_CONFIDENCE);
    if (options->repeats < least)
        return fail_input(error, "%u rounds can confirm no winner; give --repeats %zu or more", options->repeats,
                          least);
    tune->strategy = strategy_find("tune", options->strategy ? options->strategy : "auto", error);
    tune->filters = SEARCH_DEFAULTS;
    return tune->strategy &&
           search_settings_read(&tune->filters, options->alpha, options->beta, options->gamma, error) &&
           (!options->cache || caches_parse(options->cache, &tune->caches, error)) &&
           check_output(options->operands[0], tune->output, error);
}

static bool load(Tune *tune, GError **error)
{
    const Options *options = &tune->options;
    tune->toolchain = toolchain_new(options->cc, options->cflags, options->libs, error);
    const KernelRequest request = {
        .path = options->operands[0], .function = options->function, .set = options->set, .init = options->init};
    tune->kernel = tune->toolchain ? kernel_load(&request, tune->toolchain, error) : NULL;
    if (!tune->kernel)
        return false;
    const Function *function = tune->kernel->function;
    for (unsigned r = 0; r < function->refusals->len; r++) {
        const Refusal *refusal = g_ptr_array_index(function->refusals, r);
        progress_note(output_progress(), "%s:%u: %s", function->path, refusal->line, refusal->reason);
    }
    return true;
}

/* A folder resumes only the search that it began. */
static bool open_logs(Tune *tune, GError **error)
{
    const Options *options = &tune->options;
    const SearchSettings *filters = &tune->filters;
    g_autofree char *source = trials_fingerprint(tune->trials, error);
    g_autofree char *budget = options->budget > 0 ? g_strdup_printf("%u", options->budget) : g_strdup("default");
    g_autofree char *shares = g_strdup_printf("%g %g %g", filters->alpha, filters->beta, filters->gamma);
    g_autofree char *caches = caches_format(&tune->caches);
    const char *const facts[][2] = {{"function", tune->kernel->function->name},
                                    {"set", tune->kernel->settings},
                                    {"source", source},
                                    {"strategy", tune->strategy->name},
                                    {"budget", budget},
                                    {"alpha_beta_gamma", shares},
                                    {"assumed_caches", caches},
                                    {NULL, NULL}};
    return source && (tune->log = verdicts_open_log(options, tune->toolchain, facts, error)) &&
           (!options->out || (tune->journal = journal_open(options->out, error)));
}

/* Under --out the winner is kept before its trials begin, so that the same command resumes them. */
static bool find_winner(Tune *tune, GError **error)
{
    const Options *options = &tune->options;
    Proposal *proposal = &tune->proposal;
    g_autofree char *source = options->out ? g_build_filename(options->out, "winner.c", NULL) : NULL;
    g_autofree char *summary = options->out ? g_build_filename(options->out, "winner.txt", NULL) : NULL;
    if (trial_log_records(tune->log)->len > 0) {
        progress_note(output_progress(), "resuming the trials in %s, without a new search", options->out);
        return (proposal->text = file_read(source, CANDIDATE_LIMIT_BYTES, NULL, error)) &&
               (proposal->detail = file_read(summary, CANDIDATE_LIMIT_BYTES, NULL, error));
    }
    ProgressPart part = progress_part(output_progress(), NULL, 0, SEARCH_SHARE);
    const StrategyRequest request = {.kernel = tune->kernel,
                                     .trials = tune->trials,
                                     .budget = options->budget,
                                     .seed = options->seed,
                                     .caches = options->cache ? &tune->caches : NULL,
                                     .progress = &part.progress,
                                     .filters = &tune->filters,
                                     .journal = tune->journal,
                                     .workload = WORKLOAD};
    return tune->strategy->propose(tune->strategy, &request, proposal, error) &&
           (!options->out || proposal->kind != PROPOSAL_VARIANT ||
            (file_write(source, proposal->text, -1, error) && file_write(summary, proposal->detail, -1, error)));
}

/* To stdout, unless that is for the CSV alone. */
static void say(const Tune *tune, const char *text)
{
    if (tune->options.csv)
        progress_note(output_progress(), "%s", text);
    else
        output_print("%s\n", text);
}

static bool write_original(const Tune *tune, const char *reason, GError **error)
{
    if (!file_write(tune->output, tune->kernel->function->text, -1, error))
        return false;
    g_autofree char *text = g_strdup_printf("Wrote the original to %s: %s.", tune->output, reason);
    say(tune, text);
    return true;
}

static bool write_result(const Tune *tune, const GArray *judgements, GError **error)
{
    if (tune->proposal.kind != PROPOSAL_VARIANT)
        return write_original(tune, tune->proposal.detail, error);
    const Judgement *tuned = &g_array_index(judgements, Judgement, 1);
    if (tuned->verdict != VERDICT_FASTER) {
        g_autofree char *reason =
            g_strdup_printf("fresh trials did not confirm the best candidate (%s)", tune->proposal.detail);
        return write_original(tune, reason, error);
    }
    if (!file_write(tune->output, tune->proposal.text, -1, error))
        return false;
    g_autofree char *text = g_strdup_printf("Wrote %s, %s as fast as the original: %s.", tune->output,
                                            phrase_speedup(tuned).text, tune->proposal.detail);
    say(tune, text);
    return true;
}

/* Unless --repeats says otherwise, slow trials get fewer rounds, and an original that has no rival the fewest. */
static bool choose_rounds(const Tune *tune, bool has_winner, GError **error)
{
    if (tune->options.given & OPTION_REPEATS)
        return true;
    const double start = clock_seconds();
    Probe probe;
    if (!trials_probe(tune->trials, NULL, 0, &probe, error))
        return false;
    const double affordable = has_winner ? CONFIRMING_SECONDS / (TRIALS_IN_ROUND * (clock_seconds() - start)) : 0;
    trials_set_repeats(tune->trials, (unsigned)CLAMP(affordable, LEAST_ROUNDS, tune->options.repeats));
    return true;
}

static bool search_and_confirm(Tune *tune, int *status, GError **error)
{
    const Options *options = &tune->options;
    const TrialSettings settings = verdicts_settings(options);
    if (!(tune->trials = trials_open_kernel(tune->kernel, &settings, output_progress(), error)) ||
        !open_logs(tune, error) || !find_winner(tune, error))
        return false;
    const Variant variants[] = {
        trials_original(tune->trials),
        {.name = "tuned", .path = options->operands[0], .text = tune->proposal.text, .is_exact = true},
    };
    const bool has_winner = tune->proposal.kind == PROPOSAL_VARIANT;
    if (!choose_rounds(tune, has_winner, error))
        return false;
    ProgressPart part = progress_part(output_progress(), NULL, SEARCH_SHARE, 1);
    const Comparison comparison = {WORKLOAD, variants, has_winner ? 2 : 1, has_winner ? tune->log : NULL,
                                   &part.progress};
    g_autoptr(GArray) judgements = trials_compare(tune->trials, &comparison, error);
    if (!judgements)
        return false;
    verdicts_print(judgements, tune->log, options->csv);
    if (has_winner && verdict_is_failure(g_array_index(judgements, Judgement, 1).verdict))
        *status = STATUS_FAILED;
    g_autofree char *title = g_strconcat("Tuning ", tune->kernel->function->name, NULL);
    return write_result(tune, judgements, error) &&
           (!options->out || verdicts_save(judgements, tune->log, title, options->out, error));
}

int command_tune(int argc, char **argv)
{
    g_auto(Tune) tune = {0};
    g_autoptr(GError) error = NULL;
    int status = STATUS_DONE;
    if (!parse(&tune, argc, argv, &error) || !load(&tune, &error))
        return output_error(error);
    const bool done = tune.kernel->function->regions->len > 0
                          ? search_and_confirm(&tune, &status, &error)
                          : write_original(&tune, "it has no loop that can be transformed", &error);
    return done ? status : output_error(error);
}
