/* What a run leaves out because a tool or a package is missing: skipped.csv, and the words for it. */
#pragma once

#include "study/results.h"

/* A row of Results.skips. */
typedef struct {
    const Table *workloads; /* Results.workloads, and */
    size_t row;             /* the workload's row there */
    bool is_whole;          /* or else only its simulation was skipped */
} Skip;

/* As skipped.csv: a row for each of `workloads` that is skipped whole. */
Table *skips_of_workloads(const Table *workloads);

/* Notes that a workload is not simulated, until its suite is next registered. `reason` is "what lacks; the remedy". */
bool skips_add_simulation(Results *results, const char *suite, const char *workload, const char *reason,
                          GError **error);

/* Whether all or part of the workload was skipped. */
bool skips_have(const Results *results, const char *suite, const char *workload);

/* "a, b are left out: REASON. c is not simulated: REASON", of the suite's skips that
 * `matters` accepts, or with NULL of all. NULL if there is none. */
char *skips_text(const Results *results, const char *suite, bool (*matters)(const Skip *skip, const void *data),
                 const void *data);
