/* One raw trial, and the trials.csv that keeps each on disk as it ends. */
#pragma once

#include "platform/counters.h"
#include "trial/verdict.h"

enum { MAX_TRIAL_EVENTS = MAX_COUNTERS };

/* The control is the baseline once more, under this name. */
#define CONTROL_NAME "(control)"

typedef enum { ROLE_BASELINE, ROLE_CONTROL, ROLE_VARIANT } Role;

const char *role_name(Role role);

typedef struct {
    const char *workload; /* the caller's name for one comparison */
    const char *variant;
    Role role;
    unsigned position; /* the variant's place in the comparison: the baseline is 0 and the control last */
    unsigned round;    /* from 1; 0 for a failure found before timing */
    Verdict outcome;   /* inconclusive ("ok" in the file), or a failure, after which the variant runs no more */
    double seconds;    /* of one call, by the clock; NAN after a failure */
    unsigned calls;    /* that were timed */
    double counts[MAX_TRIAL_EVENTS]; /* of each event in one call; NAN if not measured */
    const char *fingerprint;         /* of everything that the comparison depends on */
    const char *detail;              /* where a failure was; otherwise "" */
} TrialRecord;

typedef struct TrialLog TrialLog;

/* Opens a log to append to, creating it or dropping a torn last row; with a NULL path it lives in memory only.
 * `events` is as in TrialSettings. Fails if the file has other events, or another process is writing it. */
TrialLog *trial_log_open(const char *path, const char *events, GError **error);

/* Loads a log without changing the file. */
TrialLog *trial_log_read(const char *path, GError **error);

void trial_log_free(TrialLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialLog, trial_log_free)

/* Copies the record and its strings. */
bool trial_log_append(TrialLog *log, const TrialRecord *record, GError **error);

/* TrialRecord, in the order in which they ran. */
const GArray *trial_log_records(const TrialLog *log);

/* The names of TrialRecord.counts, ended by NULL. */
const char *const *trial_log_events(const TrialLog *log);
