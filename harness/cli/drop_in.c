#include "cli/drop_in.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/words.h"
#include "cli/output.h"
#include "cli/verdicts.h"
#include "nest/read/read.h"
#include "nest/transform.h"
#include "strategy/journal.h"
#include "study/speedups.h"
#include "toolchain/database.h"

enum { CANDIDATE_LIMIT_BYTES = 64 << 20, LEAST_ROUNDS = 8 };

static const double CONFIRMING_SECONDS = 6;

void drop_in_clear(DropIn *self)
{
    g_clear_pointer(&self->judgements, g_array_unref);
    proposal_clear(&self->proposal);
    g_clear_pointer(&self->log, trial_log_free);
    g_clear_pointer(&self->journal, table_log_close);
    trials_free(self->trials);
    g_clear_pointer(&self->kernel, kernel_free);
    toolchain_free(self->toolchain);
    g_free(self->output);
    options_clear(&self->options);
}

/* Flags without a level, such as a lone -I or those of a debugging build, are no wish for loops tuned to -O0. */
static Toolchain *find_toolchain(const Options *options, GError **error)
{
    g_autoptr(Toolchain) given = options->database
                                     ? database_toolchain(options->database, options->operands[0], options->cc,
                                                          options->cflags, options->libs, error)
                                     : toolchain_new(options->cc, options->cflags, options->libs, error);
    if (!given)
        return NULL;
    for (char **flag = given->cflags; *flag; flag++)
        if (g_str_has_prefix(*flag, "-O"))
            return g_steal_pointer(&given);
    g_auto(GStrv) usual = g_strsplit(DEFAULT_CFLAGS, " ", -1);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    words_add(all, words_of(usual));
    words_add(all, words_of(given->cflags));
    g_auto(GStrv) flags = g_strv_builder_end(all);
    return toolchain_from_words(words_of(given->cc), words_of(flags), words_of(given->libs), error);
}

bool drop_in_parse(DropIn *self, Usage usage, int argc, char **argv, GError **error)
{
    g_autoptr(GArray) own = g_array_new(true, false, sizeof(GOptionEntry));
    g_array_append_vals(
        own,
        &(GOptionEntry){"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, "The drop-in file to write", "OUT.c"},
        1);
    for (const GOptionEntry *entry = usage.own; entry && entry->long_name; entry++)
        g_array_append_vals(own, entry, 1);
    usage.operands = "FILE.c -o OUT.c";
    usage.shared |= OPTIONS_KERNEL | OPTIONS_TOOLCHAIN | OPTIONS_TRIALS | OPTION_OUT | OPTION_CSV | OPTION_CACHE |
                    OPTION_STRATEGY | OPTION_DATABASE;
    usage.own = (const GOptionEntry *)(void *)own->data;
    const Options *options = &self->options;
    if (!options_parse(&usage, argc, argv, &self->options, error))
        return false;
    if (options->operand_count != 1 || !self->output)
        return fail_input(error, "give one C file and the file to write, as in `cachetrial %s FILE.c -o OUT.c`",
                          self->command);
    if (!verdicts_check_repeats(options, error))
        return false;
    self->strategy = strategy_find(self->command, options->strategy ? options->strategy : "auto", error);
    if (self->strategy && g_str_has_prefix(self->strategy->name, "layout/"))
        return fail_input(error, "%s changes compiled code, not C; use `cachetrial layout`", self->strategy->name);
    self->filters = SEARCH_DEFAULTS;
    return self->strategy &&
           search_settings_read(&self->filters, options->alpha, options->beta, options->gamma, error) &&
           (!options->cache || caches_parse(options->cache, &self->caches, error)) &&
           options_check_output("-o", self->output, options->operands[0], error) &&
           (self->toolchain = find_toolchain(options, error));
}

bool drop_in_load(DropIn *self, GError **error)
{
    const Options *options = &self->options;
    /* One thread must not take the place of the several that the file's own build has. */
    const bool is_serial = !flags_have_openmp(words_of(self->toolchain->cflags));
    const KernelRequest request = {.path = options->operands[0],
                                   .function = options->function,
                                   .set = options->set,
                                   .init = options->init,
                                   .reads_openmp = self->threads > 1 || (self->threads == 1 && is_serial)};
    if (self->threads > 1) {
        g_autoptr(Toolchain) serial = self->toolchain;
        self->toolchain = toolchain_with(serial, "-fopenmp", error);
    }
    self->kernel = self->toolchain ? kernel_load(&request, self->toolchain, error) : NULL;
    return self->kernel != NULL;
}

static bool bind_folder(DropIn *self, GError **error)
{
    const Options *options = &self->options;
    const SearchSettings *filters = &self->filters;
    g_autofree char *budget = options->budget > 0 ? g_strdup_printf("%u", options->budget) : g_strdup("default");
    g_autofree char *limits = g_strdup_printf("%s, %g s", budget, self->seconds);
    g_autofree char *shares = g_strdup_printf("%g %g %g", filters->alpha, filters->beta, filters->gamma);
    g_autofree char *caches = caches_format(&self->caches);
    const char *const facts[][2] = {{"function", self->kernel->function->name},
                                    {"set", self->kernel->settings},
                                    {"budget", self->seconds > 0 ? limits : budget},
                                    {"alpha_beta_gamma", shares},
                                    {"assumed_caches", caches},
                                    {self->reassociates ? "reassociate" : NULL, "yes"},
                                    {NULL, NULL}};
    self->log = verdicts_open_search(options, self->toolchain, self->trials, self->strategy->name, facts, error);
    return self->log && (!options->out || (self->journal = journal_open(options->out, error)));
}

/* Under --out the winner is kept before its trials begin, so that the same command resumes them. That of an
 * interrupted search is not, so that the same command resumes the search. */
static bool find_winner(DropIn *self, GError **error)
{
    const Options *options = &self->options;
    Proposal *proposal = &self->proposal;
    g_autofree char *source = options->out ? g_build_filename(options->out, "winner.c", NULL) : NULL;
    g_autofree char *summary = options->out ? g_build_filename(options->out, "winner.txt", NULL) : NULL;
    if (trial_log_records(self->log)->len > 0) {
        progress_note(output_progress(), "resuming the trials in %s, without a new search", options->out);
        return (proposal->text = file_read(source, CANDIDATE_LIMIT_BYTES, NULL, error)) &&
               (proposal->detail = file_read(summary, CANDIDATE_LIMIT_BYTES, NULL, error));
    }
    const StrategyRequest request = {.kernel = self->kernel,
                                     .trials = self->trials,
                                     .budget = options->budget,
                                     .seconds = self->seconds,
                                     .threads = self->threads,
                                     .reassociates = self->reassociates,
                                     .seed = options->seed,
                                     .caches = options->cache ? &self->caches : NULL,
                                     .progress = output_progress(),
                                     .filters = &self->filters,
                                     .journal = self->journal,
                                     .workload = self->command};
    return self->strategy->propose(self->strategy, &request, proposal, error) &&
           (!options->out || proposal->kind != PROPOSAL_VARIANT || interrupt_is_pending() ||
            (file_write(source, proposal->text, -1, error) && file_write(summary, proposal->detail, -1, error)));
}

/* Unless --repeats says otherwise, slow trials get fewer rounds, and an original that has no rival the fewest. */
static bool fit_rounds(const DropIn *self, bool has_winner, GError **error)
{
    if (self->options.given & OPTION_REPEATS || interrupt_is_pending())
        return true;
    const double start = clock_seconds();
    Probe probe;
    if (!trials_probe(self->trials, NULL, 0, &probe, error))
        return false;
    const RoundsRequest rounds = {LEAST_ROUNDS, has_winner ? self->options.repeats : 0, CONFIRMING_SECONDS,
                                  clock_seconds() - start};
    trials_set_repeats(self->trials, verdicts_choose_rounds(&self->options, rounds));
    return true;
}

bool drop_in_try(DropIn *self, GError **error)
{
    const Options *options = &self->options;
    TrialSettings settings = verdicts_settings(options);
    settings.is_threaded = self->threads > 1;
    settings.cores = settings.is_threaded ? self->threads : 0;
    if (!(self->trials = trials_open_kernel(self->kernel, &settings, output_progress(), error)) ||
        !bind_folder(self, error))
        return false;
    if (self->finishes_early)
        interrupt_defer();
    if (!find_winner(self, error))
        return false;
    self->was_interrupted = interrupt_is_pending();
    if (self->was_interrupted)
        progress_note(output_progress(), "interrupted: confirming the best so far; Ctrl-C again writes nothing");
    const Variant variants[] = {
        trials_original(self->trials),
        {.name = self->variant,
         .path = options->operands[0],
         .text = self->proposal.text,
         .is_exact = !self->reassociates || !strstr(self->proposal.detail, REASSOCIATED)},
    };
    const bool has_winner = self->proposal.kind == PROPOSAL_VARIANT;
    if (!fit_rounds(self, has_winner, error))
        return false;
    /* A step of its own, since the search's pace says nothing of the time that this takes. */
    progress_update(output_progress(), "confirming", 0);
    const Comparison comparison = {self->command, variants, has_winner ? 2 : 1,
                                   has_winner && !self->was_interrupted ? self->log : NULL, output_progress()};
    self->judgements = trials_compare(self->trials, &comparison, error);
    return self->judgements != NULL;
}

const Judgement *drop_in_judgement(const DropIn *self)
{
    return self->judgements && self->proposal.kind == PROPOSAL_VARIANT ? &g_array_index(self->judgements, Judgement, 1)
                                                                       : NULL;
}

bool drop_in_write_proposal(const DropIn *self, GError **error)
{
    if (!file_write(self->output, self->proposal.text, -1, error))
        return false;
    const Judgement *judgement = drop_in_judgement(self);
    if (judgement)
        output_say(self->options.csv, "Wrote %s, %s as fast as the original: %s.", self->output,
                   phrase_speedup(judgement).text, self->proposal.detail);
    else
        output_say(self->options.csv, "Wrote %s: %s.", self->output, self->proposal.detail);
    return true;
}

bool drop_in_write_original(const DropIn *self, const char *text, const char *reason, GError **error)
{
    if (!file_write(self->output, text, -1, error))
        return false;
    output_say(self->options.csv, "Wrote the original to %s: %s.", self->output, reason);
    return true;
}

int drop_in_finish(const DropIn *self, const char *title)
{
    g_autoptr(GError) error = NULL;
    if (self->judgements && self->options.out && !self->was_interrupted) {
        g_autofree char *heading = g_strjoin(" ", title, self->kernel->function->name, NULL);
        if (!verdicts_save(self->judgements, self->log, heading, self->options.out, &error))
            return output_error(error);
    }
    const Judgement *judgement = drop_in_judgement(self);
    return judgement && verdict_is_failure(judgement->verdict) ? STATUS_FAILED : STATUS_DONE;
}
