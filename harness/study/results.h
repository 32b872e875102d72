/* A run's folder, results/RUN: what was asked for, what the strategies proposed, and the trials. See docs/results.md.
 */
#pragma once

#include "stats/speedup.h"
#include "study/suite.h"

/* A study's own keys and flags are further columns. */
#define SUITE_COLUMNS "suite,study,title,note,repeats,budget,strategies"
#define WORKLOAD_COLUMNS "suite,workload,file,function,init,settings,bytes,operations,checksum"
#define RULE_COLUMNS "suite,claim,says,paper,rule,scale"
#define FAILURE_COLUMNS "suite,workload,verdict,detail"
#define SKIP_COLUMNS "suite,workload,part,reason"

/* How to end a message that refuses to mix results. */
#define WAY_OUT "undo the change, or start another run with --name"

typedef struct {
    char *folder;
    Table *manifest;  /* only from results_read */
    Table *suites;    /* a row for each suite */
    Table *workloads; /* for each workload of each suite */
    Table *rules;     /* for each claim of each suite */
    Table *proposals; /* for each strategy that has answered for a workload */
    Table *failures;  /* for each workload whose original failed when its suite last ran */
    Table *skips;     /* for each that a missing tool then kept from being measured, or simulated */
    TrialLog *log;
} Results;

/* Fails if another process has the folder open. */
bool results_check_free(const char *folder, GError **error);

/* Creates or opens the folder for this process alone to add to. `events` is as in TrialSettings. */
Results *results_open(const char *folder, const char *events, GError **error);

/* Loads the folder without changing it, even while a run is writing there. */
Results *results_read(const char *folder, GError **error);

void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* Grows with everything that is measured, from 0. */
size_t results_size(const Results *results);

/* Whether it holds a measurement of this workload, or with NULL of any in the suite. */
bool results_has_measured(const Results *results, const char *suite, const char *workload);

/* Records a suite whose kernels are loaded. Whatever has been measured already binds: it is an input error, which
 * changes nothing, if the suite's settings or a workload now differ from those that the folder holds results of.
 * Its failed originals and its skips are forgotten, so that they are tried again. */
bool results_register(Results *results, const Suite *suite, GError **error);

/* The row of Results.suites, which must have one. */
size_t results_suite_row(const Results *results, const char *suite);

/* The row of Results.workloads, or -1. */
gssize results_find_workload(const Results *results, const char *suite, const char *workload);

/* The row of Results.failures, or -1. */
gssize results_find_failure(const Results *results, const char *suite, const char *workload);

/* Where a study logs measurements of a workload that are not trials of a comparison: raw/SUITE/WORKLOAD.csv, whose
 * folder may not exist yet. Like a trial or a proposal, the file binds the run to the suite as it stands. */
char *results_raw_path(const Results *results, const char *suite, const char *workload);

/* A variant's seconds, as doubles, in each of the first `repeats` rounds of a comparison; NULL until it has had them.
 */
GArray *results_rounds(const Results *results, const char *key, const char *variant, double repeats);

/* Of one variant over another in the comparison that trials.csv calls `key`; all NAN until both have had `repeats`
 * rounds, so that looking early cannot pick a lucky moment. */
Speedup results_speedup(const Results *results, const char *key, const char *baseline, const char *variant,
                        double repeats, double confidence);

/* What trials.csv calls a suite's workload. Further comparisons of it add a slash and a name. */
char *results_key(const char *suite, const char *workload);

/* The row of Results.proposals, or -1. */
gssize results_find_proposal(const Results *results, const char *suite, const char *workload, const char *strategy);
ProposalKind results_proposal_kind(const Results *results, size_t row);

/* Stores the source and then the row, so that after any interruption there are both or the strategy is asked again. */
bool results_add_proposal(Results *results, const char *suite, const char *workload, const char *strategy,
                          const Proposal *proposal, double search_seconds, GError **error);

/* The source of a proposed variant. Fails if it is no longer what was stored. */
char *results_proposal_text(const Results *results, size_t row, GError **error);

/* A value of the manifest that results_read loaded; "" if it has none. */
const char *results_fact(const Results *results, const char *key);

/* Reads the table `name` in the folder, which must have `columns`, and numbers in those of `numbers`. It is empty if a
 * run that was stopped early has not written it. */
Table *results_table(const Results *results, const char *name, const char *columns, const char *numbers,
                     GError **error);

/* Writes a table under `name` in the folder. */
bool results_write(const Results *results, const char *name, const Table *table, GError **error);
