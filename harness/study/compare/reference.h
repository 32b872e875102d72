/* Storing a finished run as the reference of its profile. See docs/verify.md. */
#pragma once

#include "study/compare/runs.h"

typedef struct {
    char *folder;
    size_t bytes;
    bool has_variation; /* from these runs, or lent by another profile's */
} Stored;

/* Replaces OUT/results/reference/PROFILE with the first run's tables, less what no figure or check needs, and the
 * variation over all the runs. They must pass their audits, and the others must repeat the first or some of its suites.
 */
bool reference_store(const GPtrArray *runs, const char *out, Stored *stored, GError **error);
