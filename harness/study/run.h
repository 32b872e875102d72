/* Running suites into results/RUN and plots/RUN, from the start or from wherever an earlier attempt stopped. */
#pragma once

#include "study/shard.h"
#include "study/study.h"

typedef struct {
    GPtrArray *suites; /* Suite, with their kernels loaded and the same caches */
    Profile profile;
    const Toolchain *toolchain;
    TrialSettings settings; /* each suite has its own repeats */
    const char *results;    /* the two folders */
    const char *plots;
    Progress *progress;
    Shard shard;
} RunRequest;

/* The platform and the profile: RUN, unless the user names it. */
char *run_default_name(const Toolchain *toolchain, int cpu, Profile profile, GError **error);

/* The findings, which start zeroed, are of every suite in the folder. They say so if nothing was left to measure.
 * A shard writes no report, and its findings only say what it did. */
bool run_suites(const RunRequest *request, Findings *findings, GError **error);

/* As report_write, but first merges the run's shards if it has any. */
bool run_report(const char *folder, const char *plots, Progress *progress, Findings *findings, GError **error);
