/* Timed, pinned, verified runs of a workload's variants. All timing in the project goes through here. */
#pragma once

#include "base/progress.h"
#include "trial/judge.h"
#include "workload/kernel.h"
#include "workload/program.h"
#include "workload/variant.h"

typedef struct {
    unsigned repeats;
    guint32 seed;
    int cpu;                /* the operating system's number, or -1 to choose */
    double timeout_seconds; /* for one trial; 0 to derive it from the baseline's time */
    const char *events;     /* comma-separated libpfm4 names, or NULL */
    /* Above 1, so many call a kernel together, each on arrays of its own (see team.h), or share a command's threads. */
    unsigned cores;
    bool is_threaded; /* they run one call of a kernel instead, with an OpenMP thread pinned to each */
    /* For kernels only. Above 0, a trial's time is not the call's but that of one walk, just after it, through a
     * working set of this size that was in cache just before it. */
    size_t bystander_bytes;
} TrialSettings;

/* A workload whose original has been built and run, so that variants can be held against it. */
typedef struct Trials Trials;

/* The kernel must outlive the result. `progress` is used only during this call. */
Trials *trials_open_kernel(const Kernel *kernel, const TrialSettings *settings, Progress *progress, GError **error);

/* The memory that its trials take on so many cores. */
double trials_memory_bytes(const Kernel *kernel, unsigned cores);

/* What a whole command reads, and what counts as its output besides stdout and the exit status. */
typedef struct {
    const char *stdin_path;     /* or NULL for no input */
    const char *const *outputs; /* files that it writes, ended by NULL; may be NULL */
    const char *const *ignore;  /* regular expressions for lines to leave out, ended by NULL; may be NULL */
    const char *directory;      /* that it runs in; NULL for ours. The paths above start from ours. */
} CommandRequest;

/* The original is `command`. What the request points at must outlive the result. */
Trials *trials_open_command(const char *command, const CommandRequest *request, const TrialSettings *settings,
                            Progress *progress, GError **error);

/* The original is `executable`, a build of the program, run with `arguments` (NULL: its own). Variants take their
 * commands from program_command. The program must outlive the result. */
Trials *trials_open_program(const Program *program, const char *executable, const char *const *arguments,
                            const TrialSettings *settings, Progress *progress, GError **error);

void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

const TrialSettings *trials_settings(const Trials *trials);

/* How long a kernel's original took when it was first called, with cold caches. */
double trials_first_seconds(const Trials *trials);

/* Changes the settings' number of rounds for later comparisons. */
void trials_set_repeats(Trials *trials, unsigned repeats);

/* Makes later probes of a kernel cheaper and rougher, for sweeps of many points: a first call this long is the
 * measurement, and a shorter one is followed by samples for about this long. */
void trials_set_probe_seconds(Trials *trials, double seconds);

/* The original as a variant named "original", to put first in a comparison. */
Variant trials_original(const Trials *trials);

/* A digest of all that the original's trials depend on: source, headers, sizes, flags, compiler, platform and seed. */
char *trials_fingerprint(Trials *trials, GError **error);

/* Builds variants on all cores, ahead of their trials. One that does not compile fails when it is tried. */
void trials_prepare(Trials *trials, const Variant *variants, size_t count);

typedef struct {
    Verdict verdict;    /* inconclusive if it ran and was right; otherwise wrong, crashed or timeout */
    double seconds;     /* of one call; infinite after a failure */
    const char *detail; /* where a failure was, or ""; valid until the next probe */
} Probe;

/* One quick trial for a search, checked against the rounding bound, and stopped as a timeout once a call takes well
 * over `cutoff_seconds` (0: never). A NULL variant is the original. */
bool trials_probe(Trials *trials, const Variant *variant, double cutoff_seconds, Probe *probe, GError **error);

/* Likewise for code that a strategy wrote. If it does not compile, that is no fault of the user's: it has crashed. */
bool trials_probe_generated(Trials *trials, const Variant *variant, double cutoff_seconds, Probe *probe,
                            GError **error);

typedef struct {
    const char *workload;    /* keys the comparison's rows in the log */
    const Variant *variants; /* the first is the baseline; all are verified against the original */
    size_t count;
    TrialLog *log; /* opened with the settings' events; NULL to keep nothing */
    Progress *progress;
} Comparison;

/* Verifies the variants, times them and a control in paired rounds, and returns trials_judge's array: entry i is
 * variants[i], and entry `count` the control. Trials that the log already holds are not run again; if they are of other
 * sources, settings or another machine, that is an input error, as is a variant that does not compile. A variant that
 * is wrong, crashes or hangs is a verdict, not an error; the baseline doing so is an error. With an interrupt pending,
 * it runs only the rounds that a verdict needs. */
GArray *trials_compare(Trials *trials, const Comparison *comparison, GError **error);
