/* What claims can ask of the study. Each measure's `study` is a Scene, and its counts are of the first level. */
#pragma once

#include "study/locality/ledger.h"

extern const Measure LOCALITY_MEASURES[];

/* NAN if the version was not simulated. */
double scene_hit_ratio(const Scene *scene, const char *workload, const char *version);
