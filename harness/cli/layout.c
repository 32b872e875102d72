#include "base/files.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/layout_options.h"
#include "cli/output.h"
#include "cli/verdicts.h"
#include "stats/speedup.h"
#include "study/speedups.h"

#include <math.h>

#define WORKLOAD "layout"

enum { FIRST_RUNS = 3 };

/* Of the time and the progress; confirming the winner takes the rest. */
static const double SEARCH_SHARE = 0.75;

/* A search, and the fewest fresh trials that can confirm it, take about LEAST_RUNS. */
static const double LEAST_RUNS = 30, MOST_ROUNDS = 200;

/* Starting a process takes about a millisecond, and varies by more than placement can gain. */
static const double SHORTEST_SECONDS = 0.01;

/* At the usual noise, 120 rounds find a gain of 2%. Rounds beyond --repeats get at most a minute. */
static const double ROUNDS_BY_GAIN_SQUARED = 120 * 0.02 * 0.02, EXTRA_SECONDS = 60;

typedef struct {
    LayoutOptions options;
    Program *program;
    Code *code;
    Trials *trials;
    TrialLog *log;
    TableLog *journal;
    LayoutResult result;
    double start_seconds, run_seconds;
} Command;

static void command_clear(Command *self)
{
    layout_result_clear(&self->result);
    g_clear_pointer(&self->journal, table_log_close);
    g_clear_pointer(&self->log, trial_log_free);
    trials_free(self->trials);
    code_free(self->code);
    g_clear_pointer(&self->program, program_free);
    layout_options_clear(&self->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

static bool compile(Command *self, GError **error)
{
    const LayoutOptions *options = &self->options;
    const ProgramRequest request = options_program(&options->shared);
    if (!(self->program = program_load(&request, error)) ||
        !layout_options_check_outputs(options, self->program, error))
        return false;
    self->code = code_from_program(self->program, output_progress(), error);
    return self->code != NULL;
}

static bool apply(Command *self, GError **error)
{
    const LayoutOptions *options = &self->options;
    g_autoptr(Layout) layout = layout_load(options->apply, error);
    g_autoptr(Executable) executable =
        layout && compile(self, error) ? layout_apply(layout, self->code, output_progress(), error) : NULL;
    if (!executable || !executable_save(executable, options->program, error))
        return false;
    output_say(options->shared.csv, "Wrote %s, laid out as %s says.", options->program, options->apply);
    return true;
}

static bool searches_by_timing(const Command *self)
{
    return self->options.method == LAYOUT_AUTO || self->options.method == LAYOUT_GA;
}

static bool check_duration(const Command *self, GError **error)
{
    g_autofree char *duration = units_seconds(self->run_seconds);
    g_autofree char *too_short = g_strdup_printf(
        "the program runs for %s, which is too short to time; give --run or --stdin an input that takes 0.1 s or more",
        duration);
    if (self->run_seconds < SHORTEST_SECONDS && searches_by_timing(self))
        return fail_input(error, "%s", too_short);
    if (self->run_seconds < SHORTEST_SECONDS)
        progress_note(output_progress(), "%s", too_short);
    return !searches_by_timing(self) || LEAST_RUNS * self->run_seconds <= self->options.seconds ||
           fail_input(error,
                      "the program runs for %s, which is too long for a budget of %g s; give it a smaller input, or "
                      "--time-budget %.0f or more",
                      duration, self->options.seconds, ceil(LEAST_RUNS * self->run_seconds * 1.2));
}

/* Code for the other architecture runs only where the system has an emulator for it. Elsewhere its failure says little.
 */
static bool explain_foreign_code(const Command *self, GError **error)
{
#ifdef __aarch64__
    const bool is_foreign = !self->program->toolchain->is_aarch64;
#else
    const bool is_foreign = self->program->toolchain->is_aarch64;
#endif
    if (!is_foreign)
        return false;
    g_clear_error(error);
    return fail_input(error, "the program is built for another architecture, and did not run here; search on a machine "
                             "of that kind, or check --cc and --cflags");
}

/* A program that fails, changes its output or cannot be timed is found out before the search. */
static bool open_trials(Command *self, GError **error)
{
    const TrialSettings settings = verdicts_settings(&self->options.shared);
    self->trials =
        trials_open_program(self->program, code_original(self->code)->path, NULL, &settings, output_progress(), error);
    if (!self->trials)
        return explain_foreign_code(self, error);
    self->run_seconds = INFINITY;
    for (unsigned run = 0; run < FIRST_RUNS; run++) {
        Probe probe;
        if (!trials_probe(self->trials, NULL, 0, &probe, error))
            return false;
        if (verdict_is_failure(probe.verdict))
            return fail_step(error, "the program ran once and then %s; it must do the same every time", probe.detail);
        self->run_seconds = MIN(self->run_seconds, probe.seconds);
        if (LEAST_RUNS * self->run_seconds > 2 * self->options.seconds)
            break;
    }
    return check_duration(self, error);
}

static bool bind_folder(Command *self, GError **error)
{
    const LayoutOptions *options = &self->options;
    const Options *shared = &options->shared;
    g_autofree char *settings = layout_options_describe(options);
    const char *const facts[][2] = {{"settings", settings}, {NULL, NULL}};
    self->log = verdicts_open_search(shared, self->program->toolchain, self->trials,
                                     layout_method_name(options->method), facts, error);
    return self->log &&
           (!shared->out || options->method != LAYOUT_GA || (self->journal = ga_journal_open(shared->out, error)));
}

static double seconds_left(const Command *self)
{
    return self->start_seconds + self->options.seconds - clock_seconds();
}

static bool resume(Command *self, const char *path, GError **error)
{
    LayoutResult *result = &self->result;
    progress_note(output_progress(), "resuming the trials in %s, without a new search", self->options.shared.out);
    *result = (LayoutResult){.detail = g_strconcat("the layout in ", path, NULL), .believed_speedup = NAN};
    return (result->layout = layout_load(path, error)) &&
           (result->executable = layout_apply(result->layout, self->code, output_progress(), error));
}

/* Under --out the winner is kept before its trials begin, so that the same command resumes them. */
static bool search(Command *self, GError **error)
{
    const LayoutOptions *options = &self->options;
    const Options *shared = &options->shared;
    g_autofree char *kept = shared->out ? g_build_filename(shared->out, "winner.layout", NULL) : NULL;
    if (trial_log_records(self->log)->len > 0)
        return resume(self, kept, error);
    const size_t rounds = shared->given & OPTION_REPEATS ? shared->repeats : stats_least_count(SPEEDUP_CONFIDENCE);
    const double left = seconds_left(self), confirming = (double)rounds * TRIALS_IN_ROUND * self->run_seconds;
    ProgressPart part = progress_part(output_progress(), NULL, 0, SEARCH_SHARE);
    const LayoutRequest request = {.code = self->code,
                                   .trials = self->trials,
                                   .seed = shared->seed,
                                   .cache = options->cache,
                                   .ga = options->ga,
                                   .seconds = MAX(MIN(SEARCH_SHARE * left, left - confirming), self->run_seconds),
                                   .executions = shared->budget,
                                   .placement_only = options->placement_only,
                                   .journal = self->journal,
                                   .workload = WORKLOAD,
                                   .progress = &part.progress};
    return layout_find(options->method, &request, &self->result, error) &&
           (!kept || layout_save(self->result.layout, kept, error));
}

/* Settled before the first of them, so that the verdict keeps its confidence. Small gains and noise get more. */
static RoundsRequest rounds_wanted(const Command *self)
{
    RoundsRequest rounds = {.least = (double)stats_least_count(SPEEDUP_CONFIDENCE),
                            .wanted = self->result.executable ? self->options.shared.repeats : 0,
                            .seconds = seconds_left(self),
                            .trial_seconds = self->run_seconds * 1.2};
    const double gain = self->result.believed_speedup - 1;
    if (self->options.method != LAYOUT_AUTO || !self->result.executable || isnan(gain))
        return rounds;
    const double to_decide = fmax(ROUNDS_BY_GAIN_SQUARED / (gain * gain), (double)self->result.rounds_needed);
    const double most = fmin(MOST_ROUNDS, EXTRA_SECONDS / (TRIALS_IN_ROUND * rounds.trial_seconds));
    rounds.wanted = fmax(fmin(to_decide, most), rounds.wanted);
    return rounds;
}

static GArray *confirm(const Command *self, GError **error)
{
    const Executable *executable = self->result.executable;
    Variant variants[2] = {trials_original(self->trials)};
    if (executable)
        variants[1] = executable_variant(executable, layout_method_name(self->options.method));
    trials_set_repeats(self->trials, verdicts_choose_rounds(&self->options.shared, rounds_wanted(self)));
    ProgressPart part = progress_part(output_progress(), NULL, SEARCH_SHARE, 1);
    const Comparison comparison = {WORKLOAD, variants, executable ? 2 : 1, executable ? self->log : NULL,
                                   &part.progress};
    return trials_compare(self->trials, &comparison, error);
}

/* `judgement` is the candidate's, or NULL if there is none. The paper's methods are experiments, so their result is
 * written whatever its speed. */
static bool write_result(const Command *self, const Judgement *judgement, GError **error)
{
    const LayoutOptions *options = &self->options;
    const LayoutResult *result = &self->result;
    const bool is_kept = judgement && (options->method == LAYOUT_AUTO ? judgement->verdict == VERDICT_FASTER
                                                                      : !verdict_is_failure(judgement->verdict));
    g_autoptr(Layout) unchanged = layout_new(self->code);
    if (!executable_save(is_kept ? result->executable : code_original(self->code), options->program, error) ||
        !layout_save(is_kept ? result->layout : unchanged, options->save, error))
        return false;
    const bool as_csv = options->shared.csv;
    if (is_kept)
        output_say(as_csv, "Wrote %s, %s as fast as the original: %s.", options->program,
                   phrase_speedup(judgement).text, result->detail);
    else if (judgement)
        output_say(as_csv, "Wrote the original to %s: fresh trials did not confirm the best candidate (%s).",
                   options->program, result->detail);
    else
        output_say(as_csv, "Wrote the original to %s: %s.", options->program, result->detail);
    if (options->method == LAYOUT_GA && isfinite(result->believed_speedup))
        output_say(as_csv, "The search believed in %.3f×, from one run.", result->believed_speedup);
    output_say(as_csv, "To build it again without searching, add --apply %s.", options->save);
    return true;
}

static bool optimise(Command *self, int *status, GError **error)
{
    const Options *shared = &self->options.shared;
    if (!compile(self, error))
        return false;
    self->start_seconds = clock_seconds();
    g_autoptr(GArray) judgements =
        open_trials(self, error) && bind_folder(self, error) && search(self, error) ? confirm(self, error) : NULL;
    if (!judgements)
        return false;
    verdicts_print(judgements, self->log, shared->csv);
    const Judgement *judgement = self->result.executable ? &g_array_index(judgements, Judgement, 1) : NULL;
    *status = judgement && verdict_is_failure(judgement->verdict) ? STATUS_FAILED : STATUS_DONE;
    return write_result(self, judgement, error) &&
           (!shared->out || verdicts_save(judgements, self->log, "Code layout", shared->out, error));
}

int command_layout(int argc, char **argv)
{
    g_auto(Command) self = {0};
    g_autoptr(GError) error = NULL;
    int status = STATUS_DONE;
    const bool done = layout_options_parse(&self.options, argc, argv, &error) &&
                      (self.options.apply ? apply(&self, &error) : optimise(&self, &status, &error));
    return done ? status : output_error(error);
}
