/* Measuring one benchmark's space: every point once in seeded random order, with the original in between as the
 * reference for drift, then the points that look disturbed, and then the leaders. Each execution is verified, and is on
 * disk as it ends. */
#pragma once

#include "strategy/tiled.h"
#include "study/search/design.h"
#include "study/search/survey.h"

typedef struct {
    const Design *design;
    const char *workload;
    Tiled *tiled;
    Trials *trials;
    const TrialSettings *settings; /* that the trials were opened with */
    const char *log_path;
    Progress *progress;
} SweepRequest;

/* Fills a zeroed survey. Goes on from whatever the log holds; that is an input error if it is of other code or
 * settings. When it returns, the fastest point has had all its retimes. */
bool sweep_space(const SweepRequest *request, Survey *survey, GError **error);

/* Fills a zeroed survey from a log, without changing it. */
bool sweep_read(const Design *design, const char *log_path, Survey *survey, GError **error);
