/* A run's folder, results/RUN: what was asked for, what the strategies proposed, and the trials. See docs/results.md.
 */
#pragma once

#include "study/suite.h"

typedef struct {
    char *folder;
    Table *manifest;  /* only from results_read */
    Table *suites;    /* a row for each suite */
    Table *workloads; /* for each workload of each suite */
    Table *proposals; /* for each strategy that has answered for a workload */
    TrialLog *log;
} Results;

/* Creates or opens the folder for this process alone to add to. `events` is as in TrialSettings. */
Results *results_open(const char *folder, const char *events, GError **error);

/* Loads the folder without changing it, even while a run is writing there. */
Results *results_read(const char *folder, GError **error);

void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* How many proposals and trials it holds. */
size_t results_size(const Results *results);

/* Records a suite whose kernels are loaded. Whatever has been measured already binds: it is an input error, which
 * changes nothing, if the suite's settings or a workload now differ from those that the folder holds results of. */
bool results_register(Results *results, const Suite *suite, GError **error);

/* What trials.csv calls a suite's workload. */
char *results_key(const char *suite, const char *workload);

/* The row of Results.proposals, or -1. */
gssize results_find_proposal(const Results *results, const char *suite, const char *workload, const char *strategy);
ProposalKind results_proposal_kind(const Results *results, size_t row);

/* Stores the source and then the row, so that after any interruption there are both or the strategy is asked again. */
bool results_add_proposal(Results *results, const char *suite, const char *workload, const char *strategy,
                          const Proposal *proposal, double search_seconds, GError **error);

/* The source of a proposed variant. Fails if it is no longer what was stored. */
char *results_proposal_text(const Results *results, size_t row, GError **error);

/* Writes a table under `name` in the folder. */
bool results_write(const Results *results, const char *name, const Table *table, GError **error);
