/* What each kind of workload gives to the one scheduler. For this folder only. */
#pragma once

#include "base/process.h"
#include "platform/topology.h"
#include "trial/trial.h"

typedef struct {
    Verdict outcome;
    double seconds;
    unsigned calls;
    double counts[MAX_TRIAL_EVENTS];
    char detail[512]; /* one line */
} Measurement;

/* Right, with nothing measured. */
Measurement measurement_empty(void);
void measurement_fail(Measurement *measurement, Verdict outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails it with how a process ended, and the last line of its stderr. */
void measurement_fail_process(Measurement *measurement, Verdict outcome, const ProcessResult *result);

typedef struct {
    guint32 luck; /* the same for all variants of a round */
    bool is_probe;
    double cutoff_seconds;
} Occasion;

typedef struct {
    /* Does ahead, on all cores, what the calls below would otherwise do when first needed. */
    void (*prepare)(Trials *trials, const Variant *variants, size_t count, bool is_probe, Progress *progress);
    /* Adds everything that the variant's trials depend on. Fails if it cannot be built or started. */
    bool (*identify)(Trials *trials, const Variant *variant, GChecksum *digest, GError **error);
    /* The checks that come once, before a comparison's timed trials. */
    bool (*vet)(Trials *trials, const Variant *variant, Measurement *measurement, GError **error);
    /* One timed and verified trial. */
    bool (*measure)(Trials *trials, const Variant *variant, Occasion occasion, Measurement *measurement,
                    GError **error);
    /* Releases what the kind added to Trials. */
    void (*clear)(Trials *trials);
} Runner;

/* The first member of each kind's own struct. */
struct Trials {
    const Runner *runner;
    TrialSettings settings;
    Core core;
    GArray *cores; /* Core: those that its threads share, if it has more than the one; or NULL */
    char *places;  /* the setting that pins a kernel's OpenMP threads to them; or NULL */
    double first_seconds;
    Counters *counters;
    char *platform; /* the CPU and its caches */
    Variant original;
    double limit_seconds;  /* for one trial */
    const char *directory; /* that children run in; NULL for ours */
    double probe_seconds;  /* 0 for the usual */
    Progress *progress;    /* of the comparison under way, or NULL */
    Measurement probe;     /* the last */
};

/* Until trials_learn_limit, a trial may take `first_limit_seconds`, unless the settings have a timeout. */
bool trials_start(Trials *trials, const Runner *runner, const TrialSettings *settings, double first_limit_seconds,
                  Progress *progress, GError **error);

/* Core: the settings' number of them, from the trials' own outwards. An input error if there are fewer, or if that is
 * above `most`. */
GArray *trials_cores(const Trials *trials, unsigned most, GError **error);

/* Derives the time limit from how long the original's process took. */
void trials_learn_limit(Trials *trials, double original_seconds);

/* Runs a child on the trials' core, within the time limit. */
bool trials_spawn(const Trials *trials, const char *const *argv, const char *input_path, ProcessResult *result,
                  GError **error);
