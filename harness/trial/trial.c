#include "toolchain/digest.h"
#include "trial/runner.h"

#include "platform/machine.h"

#include <math.h>
#include <string.h>

Measurement measurement_empty(void)
{
    Measurement measurement = {.outcome = VERDICT_INCONCLUSIVE, .seconds = NAN};
    for (size_t i = 0; i < MAX_TRIAL_EVENTS; i++)
        measurement.counts[i] = NAN;
    return measurement;
}

void measurement_fail(Measurement *measurement, Verdict outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* It may quote whatever a variant printed. */
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    *measurement = measurement_empty();
    measurement->outcome = outcome;
    char *end = valid + strlen(valid);
    while (end - valid >= (ptrdiff_t)sizeof measurement->detail)
        end = g_utf8_prev_char(end);
    memcpy(measurement->detail, valid, (size_t)(end - valid));
}

void measurement_fail_process(Measurement *measurement, Verdict outcome, const ProcessResult *result)
{
    g_autofree char *how = process_describe(result);
    g_autofree char *said = g_strstrip(g_strdup(result->err->str));
    const char *newline = strrchr(said, '\n');
    measurement_fail(measurement, outcome, "%s%s%.200s", how, *said ? ", having said: " : "",
                     newline ? newline + 1 : said);
}

bool trials_start(Trials *trials, const Runner *runner, const TrialSettings *settings, double first_limit_seconds,
                  Progress *progress, GError **error)
{
    trials->runner = runner;
    trials->settings = *settings;
    trials->limit_seconds = settings->timeout_seconds > 0 ? settings->timeout_seconds : first_limit_seconds;
    g_autoptr(Machine) machine = machine_describe(settings->cpu, error);
    if (!machine)
        return false;
    trials->core = machine->core;
    trials->platform = g_strconcat(machine->cpu_model, " ", machine->caches, NULL);
    trials->counters = counters_new(settings->events, trials->core.cpu, progress, error);
    return trials->counters != NULL;
}

GArray *trials_cores(const Trials *trials, unsigned most, GError **error)
{
    g_autoptr(Topology) topology = topology_load(error);
    if (!topology)
        return NULL;
    g_autoptr(GArray) cores = topology_nearest(topology, &trials->core);
    if (trials->settings.cores <= MIN(cores->len, most))
        return g_array_set_size(g_steal_pointer(&cores), trials->settings.cores);
    fail_input(error, "a trial on %u cores was asked for, and it can have %u; ask for fewer", trials->settings.cores,
               MIN(cores->len, most));
    return NULL;
}

void trials_learn_limit(Trials *trials, double original_seconds)
{
    /* A bad loop order can be fifty times slower than a good one, and is then slower, not hung. */
    if (trials->settings.timeout_seconds <= 0)
        trials->limit_seconds = 5 + 100 * original_seconds;
}

bool trials_spawn(const Trials *trials, const char *const *argv, const char *input_path, ProcessResult *result,
                  GError **error)
{
    const ProcessRequest request = {
        .argv = argv,
        .directory = trials->directory,
        .input_path = input_path,
        .timeout_seconds = trials->limit_seconds,
        .environment = (const char *[]){trials->places, "OMP_PROC_BIND=close", "OMP_DYNAMIC=false", NULL},
        .setup = trials->cores ? topology_pin_among : topology_pin,
        .setup_data = trials->cores ? (const void *)trials->cores : &trials->core,
    };
    return process_run(&request, result, error);
}

void trials_free(Trials *trials)
{
    if (!trials)
        return;
    trials->runner->clear(trials);
    g_clear_pointer(&trials->counters, counters_free);
    g_clear_pointer(&trials->cores, g_array_unref);
    g_free(trials->places);
    g_free(trials->platform);
    g_free(trials);
}

const TrialSettings *trials_settings(const Trials *trials)
{
    return &trials->settings;
}

double trials_first_seconds(const Trials *trials)
{
    return trials->first_seconds;
}

void trials_set_repeats(Trials *trials, unsigned repeats)
{
    trials->settings.repeats = repeats;
}

void trials_set_probe_seconds(Trials *trials, double seconds)
{
    trials->probe_seconds = seconds;
}

Variant trials_original(const Trials *trials)
{
    return trials->original;
}

char *trials_fingerprint(Trials *trials, GError **error)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, trials->platform);
    digest_bytes(digest, &trials->settings.seed, sizeof trials->settings.seed);
    return trials->runner->identify(trials, &trials->original, digest, error) ? digest_finish(digest) : NULL;
}

void trials_prepare(Trials *trials, const Variant *variants, size_t count)
{
    trials->runner->prepare(trials, variants, count, true, NULL);
}

bool trials_probe(Trials *trials, const Variant *variant, double cutoff_seconds, Probe *probe, GError **error)
{
    const Occasion occasion = {
        .luck = trials->settings.seed,
        .is_probe = true,
        .cutoff_seconds = cutoff_seconds < trials->limit_seconds ? cutoff_seconds : 0,
    };
    Measurement *measurement = &trials->probe;
    *measurement = measurement_empty();
    if (!trials->runner->measure(trials, variant ? variant : &trials->original, occasion, measurement, error))
        return false;
    *probe = (Probe){
        .verdict = measurement->outcome,
        .seconds = verdict_is_failure(measurement->outcome) ? INFINITY : measurement->seconds,
        .detail = measurement->detail,
    };
    return true;
}

bool trials_probe_generated(Trials *trials, const Variant *variant, double cutoff_seconds, Probe *probe, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (trials_probe(trials, variant, cutoff_seconds, probe, &cause))
        return true;
    if (!g_error_matches(cause, CT_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    measurement_fail(&trials->probe, VERDICT_CRASHED, "its code did not build: %s", cause->message);
    *probe = (Probe){VERDICT_CRASHED, INFINITY, trials->probe.detail};
    return true;
}
