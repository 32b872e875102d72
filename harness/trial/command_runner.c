/* Trials of whole commands: every run's output is held against the first command's. */
#include "toolchain/digest.h"
#include "trial/command.h"

static const double FIRST_LIMIT_SECONDS = 600;

/* File times come from a clock that lags by up to a tick. */
enum { FILE_CLOCK_MICROSECONDS = 12000 };

/* A command after its warm-up. */
typedef struct {
    Command *command;
    bool runs_as_copy;
    Measurement warm_up;
} Contender;

typedef struct {
    Trials trials;
    CommandRequest request;
    OutputRules *rules;
    char *text; /* of the original */
    char *name; /* for messages: a program that we built goes by no path */
    bool is_program;
    Command *original;
    GPtrArray *expected;
    GHashTable *contenders; /* by their text */
    gint64 opened;          /* files changed after this are the commands' work, not their inputs */
} CommandTrials;

static void contender_free(void *data)
{
    command_free(((Contender *)data)->command);
    g_free(data);
}

static bool run_and_verify(CommandTrials *self, const Command *command, bool as_copy, Measurement *measurement,
                           GError **error)
{
    g_autoptr(GPtrArray) got = command_execute(&self->trials, command, as_copy, self->rules, measurement, error);
    if (!got || verdict_is_failure(measurement->outcome))
        return got != NULL;
    g_autofree char *difference = outputs_find_difference(self->rules, self->expected, got);
    if (difference)
        measurement_fail(measurement, VERDICT_WRONG, "%s", difference);
    return true;
}

/* As run_and_verify, but a command is blamed only if the original still gives what it first gave. */
static bool run_fairly(CommandTrials *self, const Command *command, bool as_copy, Measurement *measurement,
                       GError **error)
{
    if (!run_and_verify(self, command, as_copy, measurement, error))
        return false;
    if (measurement->outcome != VERDICT_WRONG)
        return true;
    Measurement again = *measurement;
    bool is_original = g_strv_equal((const char *const *)command->argv, (const char *const *)self->original->argv);
    if (!is_original && !run_and_verify(self, self->original, false, &again, error))
        return false;
    return again.outcome != VERDICT_WRONG ||
           fail_original(error, VERDICT_WRONG,
                         "the output of %s changes from run to run (%s); leave such lines out with --ignore REGEX, or "
                         "fix its seed",
                         self->name, again.detail);
}

/* The warm-up also finds out whether a copy of the executable does the same as the one that was named. */
static bool warm_up(CommandTrials *self, Contender *contender, GError **error)
{
    Measurement *measurement = &contender->warm_up;
    contender->runs_as_copy = contender->command->executable &&
                              run_and_verify(self, contender->command, true, measurement, NULL) &&
                              measurement->outcome != VERDICT_WRONG && measurement->outcome != VERDICT_CRASHED;
    return contender->runs_as_copy || run_fairly(self, contender->command, false, measurement, error);
}

static const Contender *contender_for(CommandTrials *self, const Variant *variant, GError **error)
{
    Contender *contender = g_hash_table_lookup(self->contenders, variant->command);
    if (contender)
        return contender;
    contender = g_new0(Contender, 1);
    contender->command = command_parse(variant->command, error);
    if (!contender->command || !warm_up(self, contender, error)) {
        contender_free(contender);
        return NULL;
    }
    g_hash_table_insert(self->contenders, g_strdup(variant->command), contender);
    return contender;
}

/* There is nothing to build, and commands that may write the same files cannot warm up side by side. */
static void prepare(G_GNUC_UNUSED Trials *trials, G_GNUC_UNUSED const Variant *variants, G_GNUC_UNUSED size_t count,
                    G_GNUC_UNUSED bool is_probe, Progress *progress)
{
    progress_update(progress, "warming up", 0);
}

static bool identify(Trials *trials, const Variant *variant, GChecksum *digest, GError **error)
{
    CommandTrials *self = (CommandTrials *)trials;
    if (!contender_for(self, variant, error))
        return false;
    command_digest(variant->command, self->opened, digest);
    digest_words(digest, self->request.outputs);
    digest_words(digest, self->request.ignore);
    if (self->request.stdin_path)
        digest_file(digest, self->request.stdin_path);
    for (unsigned i = 0; i < self->expected->len; i++) {
        const GString *output = g_ptr_array_index(self->expected, i);
        digest_bytes(digest, output->str, output->len);
    }
    return true;
}

static bool vet(Trials *trials, const Variant *variant, Measurement *measurement, GError **error)
{
    const Contender *contender = contender_for((CommandTrials *)trials, variant, error);
    if (contender)
        *measurement = contender->warm_up;
    return contender != NULL;
}

static bool measure(Trials *trials, const Variant *variant, Occasion occasion, Measurement *measurement, GError **error)
{
    CommandTrials *self = (CommandTrials *)trials;
    const bool is_passing = occasion.is_probe && !g_hash_table_contains(self->contenders, variant->command);
    const double limit_seconds = trials->limit_seconds;
    if (occasion.cutoff_seconds > 0)
        trials->limit_seconds = occasion.cutoff_seconds;
    const Contender *contender = contender_for(self, variant, error);
    bool ok =
        contender && (is_passing || run_fairly(self, contender->command, contender->runs_as_copy, measurement, error));
    trials->limit_seconds = limit_seconds;
    /* A search probes hundreds of executables, so the warm-up is the probe, and none is kept. */
    if (contender && is_passing) {
        *measurement = contender->warm_up;
        g_hash_table_remove(self->contenders, variant->command);
    }
    return ok;
}

static void clear(Trials *trials)
{
    CommandTrials *self = (CommandTrials *)trials;
    output_rules_free(self->rules);
    g_free(self->text);
    g_free(self->name);
    command_free(self->original);
    g_clear_pointer(&self->expected, g_ptr_array_unref);
    g_hash_table_unref(self->contenders);
}

static bool run_original(CommandTrials *self, Progress *progress, GError **error)
{
    progress_update(progress, "running the baseline", 0);
    g_usleep(FILE_CLOCK_MICROSECONDS);
    self->opened = g_get_real_time() - FILE_CLOCK_MICROSECONDS;
    Measurement measurement;
    self->expected = command_execute(&self->trials, self->original, false, self->rules, &measurement, error);
    if (!self->expected)
        return false;
    if (verdict_is_failure(measurement.outcome))
        return fail_original(error, measurement.outcome, "%s%s %s; %s", self->is_program ? "" : "the baseline ",
                             self->name, measurement.detail,
                             measurement.outcome == VERDICT_TIMEOUT ? "raise --timeout, or give it a smaller input"
                             : self->is_program ? "check that it works on its own with this --run, --stdin and --output"
                             : g_str_has_prefix(measurement.detail, "exited")
                                 ? "correct it, or end each command with '; echo $?' if that status is its answer"
                                 : "check that it works on its own, and the names given with --output");
    trials_learn_limit(&self->trials, measurement.seconds);
    if (self->expected->len == 1 && ((const GString *)g_ptr_array_index(self->expected, 0))->len == 0)
        progress_note(progress, "the baseline leaves nothing on stdout, so only exit statuses are verified; name the "
                                "files that it writes with --output");
    return true;
}

static Trials *open_command(const char *command, bool is_program, const CommandRequest *request,
                            const TrialSettings *settings, Progress *progress, GError **error)
{
    static const Runner runner = {prepare, identify, vet, measure, clear};
    CommandTrials *self = g_new0(CommandTrials, 1);
    g_autoptr(Trials) trials = &self->trials;
    self->request = *request;
    trials->directory = request->directory;
    self->text = g_strdup(command);
    self->name = is_program ? g_strdup("the program") : g_strdup_printf("'%s'", command);
    self->is_program = is_program;
    self->contenders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, contender_free);
    trials->original = (Variant){.name = "original", .command = self->text};
    if (!trials_start(trials, &runner, settings, FIRST_LIMIT_SECONDS, progress, error) ||
        (settings->cores > 1 && !(trials->cores = trials_cores(trials, G_MAXUINT, error))))
        return NULL;
    self->rules = output_rules_new(request, error);
    self->original = self->rules ? command_parse(command, error) : NULL;
    return self->original && run_original(self, progress, error) ? g_steal_pointer(&trials) : NULL;
}

Trials *trials_open_command(const char *command, const CommandRequest *request, const TrialSettings *settings,
                            Progress *progress, GError **error)
{
    return open_command(command, false, request, settings, progress, error);
}

Trials *trials_open_program(const Program *program, const char *executable, const char *const *arguments,
                            const TrialSettings *settings, Progress *progress, GError **error)
{
    g_autofree char *command = program_command(program, executable, arguments);
    const CommandRequest request = {program->stdin_path, words_of(program->outputs), words_of(program->ignore),
                                    program->directory};
    return open_command(command, true, &request, settings, progress, error);
}
