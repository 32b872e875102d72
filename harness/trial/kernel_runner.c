/* Trials of a kernel: its inputs and expected output are made once, and every trial is held against them. */
#include "base/units.h"
#include "platform/memory.h"
#include "toolchain/digest.h"
#include "trial/kernel_trials.h"
#include "workload/driver.h"

#include <math.h>
#include <string.h>

static const double FIRST_LIMIT_SECONDS = 60;

/* A cold call pays for a few hundred page faults, which is about 1% of a trial's long call. A probe trades some of that
 * precision for speed. */
static const double TRIAL_LONG_SECONDS = 50e-3, PROBE_LONG_SECONDS = 10e-3;

/* On a shared machine, long enough that some call of a millisecond runs undisturbed. */
static const double SAMPLING_SECONDS = 12e-3;

/* The cutoff falls on the first call, which is cold and may be interrupted. */
static const double CUTOFF_FACTOR = 1.25, CUTOFF_GRACE_SECONDS = 3e-3;

static bool make_request(KernelTrials *self, const Variant *variant, bool is_strict, Plan *plan, LaunchRequest *request,
                         GError **error)
{
    const Worker *worker = workers_get(self->workers, variant, is_strict, error);
    if (!worker)
        return false;
    for (size_t i = 0; i < MAX_KNOBS; i++)
        plan->knobs[i] = variant->knobs[i];
    *request = (LaunchRequest){self->kernel, worker->executable, plan, self->inputs, self->pages, NULL};
    return true;
}

Launch *kernel_launch(KernelTrials *self, const Variant *variant, bool is_strict, Plan *plan, Measurement *measurement,
                      GError **error)
{
    LaunchRequest request;
    return make_request(self, variant, is_strict, plan, &request, error)
               ? launch_worker(&self->trials, &request, measurement, error)
               : NULL;
}

Launch *kernel_launch_original(KernelTrials *self, Task task, Measurement *measurement, GError **error)
{
    Plan plan = *self->plan;
    plan.task = task;
    return kernel_launch(self, &self->trials.original, false, &plan, measurement, error);
}

bool kernel_fail_unverifiable(const KernelTrials *self, const char *what, const char *remedy, GError **error)
{
    const Function *source = self->kernel->function;
    return fail_original(error, VERDICT_WRONG, "%s:%u: %s %s; %s", source->path, source->line, source->name, what,
                         remedy);
}

bool kernel_fail_run(const KernelTrials *self, const char *function, const Measurement *measurement, GError **error)
{
    const Function *source = self->kernel->function;
    return fail_original(error, measurement->outcome, "%s:%u: %s %s; %s", source->path, source->line, function,
                         measurement->detail,
                         measurement->outcome == VERDICT_TIMEOUT
                             ? "choose smaller sizes with --set, or raise --timeout"
                             : "check its bounds, the sizes in --set and that its local arrays fit `ulimit -s`, and "
                               "give it valid inputs with --init");
}

/* There are the inputs and a worker's arrays, and of the outputs two more copies. Calibrating takes as much again, and
 * each member of a team has its own arrays and may copy its outputs. */
double trials_memory_bytes(const Kernel *kernel, unsigned cores)
{
    const double members = cores > 1 ? cores : 0;
    double needed = 0;
    for (unsigned i = 0; i < kernel->arguments->len; i++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, i);
        if (argument->is_array && driver_passes(argument))
            needed += (double)argument->elements * (double)value_type_bytes(argument->type) * (2 + members) *
                      (argument->is_const ? 1 : 2);
    }
    return needed;
}

bool kernel_check_memory(const KernelTrials *self, unsigned cores, GError **error)
{
    const double needed = trials_memory_bytes(self->kernel, cores);
    const double available = (double)memory_available_bytes();
    if (needed <= available)
        return true;
    g_autofree char *need = units_bytes(needed);
    g_autofree char *have = units_bytes(available);
    const Function *function = self->kernel->function;
    return fail_at(error, function->path, function->line,
                   "timing and verifying %s takes about %s of memory, and %s is available; choose smaller sizes with "
                   "--set",
                   function->name, need, have);
}

static bool measure_team(KernelTrials *self, const Variant *variant, Plan *plan, Measurement *measurement,
                         GError **error)
{
    LaunchRequest request;
    g_autoptr(GPtrArray) runs = make_request(self, variant, false, plan, &request, error)
                                    ? team_launch(self->team, &self->trials, &request, measurement, error)
                                    : NULL;
    for (guint i = 0; runs && i < runs->len; i++)
        if (!kernel_verify(self, variant, runs->pdata[i], measurement, error))
            return false;
    return runs != NULL;
}

static bool measure(Trials *trials, const Variant *variant, Occasion occasion, Measurement *measurement, GError **error)
{
    KernelTrials *self = (KernelTrials *)trials;
    Plan plan = *self->plan;
    plan_scatter(&plan, occasion.luck);
    plan.long_seconds = occasion.is_probe ? PROBE_LONG_SECONDS : TRIAL_LONG_SECONDS;
    plan.sampling_seconds = SAMPLING_SECONDS;
    if (occasion.is_probe && trials->probe_seconds > 0)
        plan.long_seconds = plan.sampling_seconds = trials->probe_seconds;
    if (occasion.cutoff_seconds > 0)
        plan.cutoff_seconds = CUTOFF_FACTOR * occasion.cutoff_seconds + CUTOFF_GRACE_SECONDS;
    plan.checksum_count = MIN(self->accepted_count, WORKER_CHECKSUMS);
    memcpy(plan.checksums, self->accepted, sizeof plan.checksums);
    plan.bystander_bytes = trials->settings.bystander_bytes;
    plan.spares_bystander = variant->spares_bystander;
    if (self->team)
        return measure_team(self, variant, &plan, measurement, error);

    g_autoptr(Launch) run = kernel_launch(self, variant, false, &plan, measurement, error);
    return run && kernel_verify(self, variant, run, measurement, error);
}

static void prepare(Trials *trials, const Variant *variants, size_t count, bool is_probe, Progress *progress)
{
    KernelTrials *self = (KernelTrials *)trials;
    for (size_t i = 0; i < count; i++) {
        workers_want(self->workers, &variants[i], false);
        if (!is_probe && kernel_needs_strict_check(self, &variants[i])) {
            workers_want(self->workers, &variants[i], true);
            workers_want(self->workers, &trials->original, true);
        }
    }
    workers_build(self->workers, progress);
}

static bool identify(Trials *trials, const Variant *variant, GChecksum *digest, GError **error)
{
    KernelTrials *self = (KernelTrials *)trials;
    const Worker *worker = workers_get(self->workers, variant, false, error);
    if (!worker)
        return false;
    digest_text(digest, worker->key);
    digest_bytes(digest, variant->knobs, sizeof variant->knobs);
    digest_bytes(digest, &variant->is_exact, sizeof variant->is_exact);
    digest_bytes(digest, &variant->spares_bystander, sizeof variant->spares_bystander);
    digest_bytes(digest, &trials->settings.cores, sizeof trials->settings.cores);
    digest_bytes(digest, &trials->settings.bystander_bytes, sizeof trials->settings.bystander_bytes);
    digest_text(digest, self->kernel->settings);
    if (trials->places)
        digest_text(digest, trials->places);
    digest_text(digest, self->kernel->init);
    digest_text(digest, trials->original.text);
    return true;
}

static void forget_original(KernelTrials *self)
{
    g_clear_pointer(&self->reference, reference_free);
    g_clear_pointer(&self->expected, launch_free);
    g_clear_pointer(&self->inputs, launch_free);
}

static void clear(Trials *trials)
{
    KernelTrials *self = (KernelTrials *)trials;
    forget_original(self);
    launch_free(self->strict_expected);
    launch_free(self->pages);
    team_free(self->team);
    workers_free(self->workers);
    g_free(self->plan);
}

/* `may_retry` is set if other inputs might do better. */
static bool run_original(KernelTrials *self, bool *may_retry, GError **error)
{
    const Kernel *kernel = self->kernel;
    const char *name = kernel->function->name;
    Measurement measurement;
    forget_original(self);
    self->inputs = kernel_launch_original(self, TASK_MAKE_INPUTS, &measurement, error);
    if (!self->inputs)
        return false;
    if (verdict_is_failure(measurement.outcome))
        return kernel_fail_run(self, kernel->init ? kernel->init : name, &measurement, error);

    const double start = clock_seconds();
    self->expected = kernel_launch_original(self, TASK_CALL, &measurement, error);
    const double seconds = clock_seconds() - start;
    if (!self->expected)
        return false;
    *may_retry = measurement.outcome != VERDICT_TIMEOUT;
    if (verdict_is_failure(measurement.outcome))
        return kernel_fail_run(self, name, &measurement, error);

    self->reference = reference_new(kernel, self->plan, self->inputs, self->expected);
    g_autofree char *nan =
        reference_find_nan(self->reference, !kernel->init && self->expected->exchange->report.has_overflowed);
    g_autofree char *what = g_strconcat("gives ", nan, ", against which nothing can be verified", NULL);
    if (nan)
        return kernel_fail_unverifiable(self, what, "give it valid inputs with --init, or other values with --set",
                                        error);
    if (!reference_has_effect(self->reference))
        return kernel_fail_unverifiable(self, "changes no output, so nothing can be verified",
                                        "check the sizes in --set, or give it inputs with --init", error);
    trials_learn_limit(&self->trials, seconds);
    self->trials.first_seconds = measurement.seconds;
    kernel_remember_right(self, self->expected);
    return true;
}

/* Inputs of both signs test more of a kernel, such as its fabs or its max, but one that takes roots or logarithms can
 * have only positive ones, and a factorisation only a heavy diagonal. */
static bool choose_inputs(KernelTrials *self, GError **error)
{
    bool may_retry = false;
    g_autoptr(GError) cause = NULL;
    if (run_original(self, &may_retry, &cause))
        return true;
    const char *inputs = NULL;
    if (may_retry) {
        g_clear_error(&cause);
        plan_tame_inputs(self->plan, self->kernel);
        inputs = run_original(self, &may_retry, &cause) ? "positive ones only" : NULL;
    }
    if (!inputs && may_retry && !self->kernel->init && plan_weigh_diagonals(self->plan, self->kernel))
        inputs = run_original(self, &may_retry, NULL) ? "positive, diagonally dominant matrices" : NULL;
    if (!inputs) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    progress_note(self->trials.progress,
                  "%s gives no usable result on inputs of both signs, so it is verified on %s; choose others with "
                  "--init",
                  self->kernel->function->name, inputs);
    return true;
}

static bool place_threads(Trials *trials, GError **error)
{
    if (!(trials->cores = trials_cores(trials, G_MAXUINT, error)))
        return false;
    GString *places = g_string_new("OMP_PLACES=");
    for (unsigned c = 0; c < trials->cores->len; c++)
        g_string_append_printf(places, "%s{%d}", c > 0 ? "," : "", g_array_index(trials->cores, Core, c).cpu);
    trials->places = g_string_free(places, false);
    return true;
}

Trials *trials_open_kernel(const Kernel *kernel, const TrialSettings *settings, Progress *progress, GError **error)
{
    static const Runner runner = {prepare, identify, kernel_vet, measure, clear};
    KernelTrials *self = g_new0(KernelTrials, 1);
    g_autoptr(Trials) trials = &self->trials;
    self->kernel = kernel;
    self->workers = workers_new(kernel);
    trials->original = (Variant){.name = "original", .path = kernel->function->path, .text = kernel->function->text};
    if (!trials_start(trials, &runner, settings, FIRST_LIMIT_SECONDS, progress, error))
        return NULL;
    self->plan = plan_new(kernel, trials->counters, error);
    const unsigned members = settings->is_threaded ? 1 : settings->cores;
    if (!self->plan || !kernel_check_memory(self, members, error) ||
        (settings->is_threaded && !place_threads(trials, error)))
        return NULL;
    if (self->plan->keeps_pages && !(self->pages = launch_new(self->plan, error)))
        return NULL;
    if (members > 1 && !(self->team = team_new(trials, self->plan, error)))
        return NULL;
    self->plan->task = TASK_CALL;
    self->plan->seed = settings->seed;
    plan_scatter(self->plan, settings->seed);
    if (kernel->assumed)
        progress_note(progress, "%s", kernel->assumed);
    progress_update(progress, "running the original", 0);
    return choose_inputs(self, error) ? g_steal_pointer(&trials) : NULL;
}
