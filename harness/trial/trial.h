/* Timed, pinned, verified runs of a workload's variants. All timing in the project goes through here. */
#pragma once

#include "base/progress.h"
#include "workload/kernel.h"
#include "workload/variant.h"

typedef enum {
    VERDICT_BASELINE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_INCONCLUSIVE,
    VERDICT_WRONG,
    VERDICT_CRASHED,
    VERDICT_TIMEOUT,
} Verdict;

const char *verdict_name(Verdict verdict);

typedef struct {
    unsigned repeats;
    guint32 seed;
    int cpu;                /* the operating system's number, or -1 to choose */
    double timeout_seconds; /* for one trial; 0 to derive it from the baseline's time */
    const char *events;     /* comma-separated libpfm4 names, or NULL */
} TrialSettings;

/* A workload whose original has been built and run, so that variants can be held against it. */
typedef struct Trials Trials;

/* The kernel must outlive the result. */
Trials *trials_open_kernel(const Kernel *kernel, const TrialSettings *settings, Progress *progress, GError **error);
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

/* Builds variants on all cores, ahead of their trials. One that does not compile fails when it is tried. */
void trials_prepare(Trials *trials, const Variant *variants, size_t count);

typedef struct {
    Verdict verdict; /* inconclusive if it ran and was right; otherwise wrong, crashed or timeout */
    double seconds;  /* of one call */
} Probe;

/* One quick trial for a search, checked against the rounding bound, and stopped once a call takes over
 * `cutoff_seconds` (0: never). A NULL variant is the original. */
bool trials_probe(Trials *trials, const Variant *variant, double cutoff_seconds, Probe *probe, GError **error);
