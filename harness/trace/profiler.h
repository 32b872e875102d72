/* Profiles a program or a kernel: builds it with a probe at each access of its optimised code, runs it once, and
 * simulates the accesses as they come.
 *
 *     const ProfileRequest request = {.program = program, .caches = caches, .recording = RECORDING_USUAL};
 *     g_autoptr(CacheProfile) profile = profiler_run(&request, &error);
 */
#pragma once

#include "trace/cache_profile.h"
#include "workload/kernel.h"
#include "workload/program.h"

#include <stdio.h>

typedef struct {
    const Program *program; /* or else */
    const Kernel *kernel;   /* called once on seeded arrays, with empty caches; only the call is counted */
    const char *function;   /* of a program: count only while it runs, callees included; NULL for everything */

    Caches caches;
    unsigned private_levels; /* 0: all but the last, and at least the first */
    CoherenceProtocol protocol;
    bool counts_only; /* the totals alone, without kinds */
    RecordingLimits recording;
    FILE *din; /* gets every counted access, in extended din format; may be NULL */

    const char *const *wrapper; /* words before the executable, such as an emulator's; may be NULL */
    double timeout_seconds;     /* 0: none */
    Progress *progress;         /* may be NULL */
} ProfileRequest;

/* A program that fails, crashes or times out still gives its profile up to then: see CacheProfile.run. */
CacheProfile *profiler_run(const ProfileRequest *request, GError **error);
