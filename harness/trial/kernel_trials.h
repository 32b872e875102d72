/* What kernel_runner.c, which runs a kernel's trials, shares with kernel_verify.c, which judges their output. */
#pragma once

#include "trial/reference.h"
#include "trial/team.h"
#include "trial/workers.h"

/* Each costs runs of the original, so the next is taken only when a variant's output is outside the bound so far. */
typedef enum { CALIBRATION_NONE, CALIBRATION_NUDGED, CALIBRATION_DIRECTED } Calibration;

typedef struct {
    Trials trials;
    const Kernel *kernel;
    Workers *workers;
    Plan *plan; /* for one call, with no checksum known */
    Launch *inputs, *expected;
    Launch *pages;           /* if the plan keeps them */
    Team *team;              /* if trials take several cores */
    Launch *strict_expected; /* once needed */
    Reference *reference;
    Calibration calibration;
    bool is_repeatable; /* the original was seen to give its output again in the same process */
    uint64_t accepted[WORKER_CHECKSUMS];
    unsigned accepted_count;
} KernelTrials;

Launch *kernel_launch(KernelTrials *self, const Variant *variant, bool is_strict, Plan *plan, Measurement *measurement,
                      GError **error);
Launch *kernel_launch_original(KernelTrials *self, Task task, Measurement *measurement, GError **error);
bool kernel_check_memory(const KernelTrials *self, unsigned cores, GError **error);

/* Each says what is wrong with the original, which no variant can then be held against. */
bool kernel_fail_unverifiable(const KernelTrials *self, const char *what, const char *remedy, GError **error);
bool kernel_fail_run(const KernelTrials *self, const char *function, const Measurement *measurement, GError **error);

/* Later runs with the same checksum need no comparing. */
void kernel_remember_right(KernelTrials *self, const Launch *run);

/* Fails the measurement if the run's output is wrong. */
bool kernel_verify(KernelTrials *self, const Variant *variant, const Launch *run, Measurement *measurement,
                   GError **error);

bool kernel_needs_strict_check(const KernelTrials *self, const Variant *variant);
bool kernel_vet(Trials *trials, const Variant *variant, Measurement *measurement, GError **error); /* Runner.vet */
