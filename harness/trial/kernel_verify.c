/* Holding a kernel's variants against its original: within the rounding bound, and bit for bit. */
#include "trial/kernel_trials.h"

#include <math.h>
#include <string.h>

void kernel_remember_right(KernelTrials *self, const Launch *run)
{
    /* The first is the original's own, and stays. */
    unsigned count = self->accepted_count++;
    self->accepted[count == 0 ? 0 : 1 + (count - 1) % (WORKER_CHECKSUMS - 1)] = run->exchange->report.checksum;
}

/* A disturbed original may crash or never converge; that run then teaches nothing. */
static bool calibrate_further(KernelTrials *self, GError **error)
{
    if (!kernel_check_memory(self, 1, error))
        return false;
    Measurement first = measurement_empty(), second = measurement_empty();
    const bool is_nudged = ++self->calibration == CALIBRATION_NUDGED;
    g_autoptr(Launch) one =
        kernel_launch_original(self, is_nudged ? TASK_CALL_NUDGED : TASK_CALL_UPWARD, &first, error);
    g_autoptr(Launch) other =
        one && !is_nudged ? kernel_launch_original(self, TASK_CALL_DOWNWARD, &second, error) : NULL;
    if (!one || (!is_nudged && !other))
        return false;
    if (verdict_is_failure(first.outcome) || verdict_is_failure(second.outcome))
        return true;
    if (is_nudged)
        reference_learn_nudged(self->reference, one);
    else
        reference_learn_directed(self->reference, one, other);
    return true;
}

/* Before a variant is blamed: does the original itself give its output again? */
static bool check_repeatable(KernelTrials *self, GError **error)
{
    if (self->is_repeatable)
        return true;
    Plan plan = *self->plan;
    plan.long_seconds = INFINITY;
    Measurement measurement;
    g_autoptr(Launch) again = kernel_launch(self, &self->trials.original, false, &plan, &measurement, error);
    if (!again)
        return false;
    if (verdict_is_failure(measurement.outcome))
        return kernel_fail_run(self, self->kernel->function->name, &measurement, error);
    g_autofree char *difference = reference_find_difference(self->reference, again, false);
    self->is_repeatable = !difference;
    g_autofree char *what = g_strconcat("gives other results when it is called again: ", difference, NULL);
    return self->is_repeatable ||
           kernel_fail_unverifiable(self, what, "pass its static state, random numbers or time in as parameters",
                                    error);
}

bool kernel_needs_strict_check(const KernelTrials *self, const Variant *variant)
{
    return variant->is_exact && strcmp(variant->text, self->trials.original.text) != 0;
}

static bool run_strict_original(KernelTrials *self, bool with_output, GError **error)
{
    Plan plan = *self->plan;
    plan.is_summed_only = !with_output;
    Measurement measurement;
    g_autoptr(Launch) run = kernel_launch(self, &self->trials.original, true, &plan, &measurement, error);
    if (!run)
        return false;
    if (verdict_is_failure(measurement.outcome))
        return kernel_fail_run(self, self->kernel->function->name, &measurement, error);
    launch_free(self->strict_expected);
    self->strict_expected = g_steal_pointer(&run);
    return true;
}

/* Equal checksums settle it; the original's whole output is needed only to say where they differ. */
bool kernel_vet(Trials *trials, const Variant *variant, Measurement *measurement, GError **error)
{
    KernelTrials *self = (KernelTrials *)trials;
    if (!kernel_needs_strict_check(self, variant))
        return true;
    if (!self->strict_expected && !run_strict_original(self, false, error))
        return false;
    Plan plan = *self->plan;
    plan.checksums[plan.checksum_count++] = self->strict_expected->exchange->report.checksum;
    g_autoptr(Launch) run = kernel_launch(self, variant, true, &plan, measurement, error);
    if (!run || verdict_is_failure(measurement->outcome) || !run->exchange->report.has_output)
        return run != NULL;
    if (!self->strict_expected->exchange->report.has_output && !run_strict_original(self, true, error))
        return false;
    g_autoptr(Reference) strict = reference_new(self->kernel, self->plan, self->inputs, self->strict_expected);
    g_autofree char *difference = reference_find_difference(strict, run, true);
    if (difference)
        measurement_fail(measurement, VERDICT_WRONG, "%s in a -ffp-contract=off build", difference);
    return true;
}

/* Where no bound holds, fused multiply-adds alone can change anything, and only the exact comparison can judge. */
static bool verify_exactly(KernelTrials *self, const Variant *variant, const Launch *run, Measurement *measurement,
                           GError **error)
{
    Measurement strict = measurement_empty();
    if (!kernel_vet(&self->trials, variant, &strict, error))
        return false;
    if (verdict_is_failure(strict.outcome)) {
        *measurement = strict;
        return check_repeatable(self, error);
    }
    progress_note(self->trials.progress,
                  "rounding alone decides some results of %s, so it is verified only bit for bit, in a "
                  "-ffp-contract=off build; give it better conditioned inputs with --init",
                  self->kernel->function->name);
    kernel_remember_right(self, run);
    return true;
}

static bool verify(KernelTrials *self, const Variant *variant, const Launch *run, Measurement *measurement,
                   GError **error)
{
    g_autofree char *difference = reference_find_difference(self->reference, run, false);
    while (difference && self->calibration != CALIBRATION_DIRECTED) {
        if (!calibrate_further(self, error))
            return false;
        g_free(difference);
        difference = reference_find_difference(self->reference, run, false);
    }
    if (difference && kernel_needs_strict_check(self, variant) && reference_is_chaotic(self->reference))
        return verify_exactly(self, variant, run, measurement, error);
    if (difference) {
        measurement_fail(measurement, VERDICT_WRONG, "%s", difference);
        return check_repeatable(self, error);
    }
    if (reference_is_loose(self->reference))
        progress_note(
            self->trials.progress,
            "rounding alone moves the results of %s so far that small errors in a variant would pass; give it "
            "better conditioned inputs with --init, or smaller sizes",
            self->kernel->function->name);
    kernel_remember_right(self, run);
    return true;
}

bool kernel_verify(KernelTrials *self, const Variant *variant, const Launch *run, Measurement *measurement,
                   GError **error)
{
    return verdict_is_failure(measurement->outcome) || !run->exchange->report.has_output ||
           verify(self, variant, run, measurement, error);
}
