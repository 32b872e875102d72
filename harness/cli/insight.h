/* The patterns and the advice, as `profile` and `simulate` print and save them. */
#pragma once

#include "advice/advice.h"
#include "cli/options.h"
#include "trace/patterns/patterns.h"

typedef struct {
    Patterns *patterns; /* NULL unless they were asked for or saved */
    GArray *advice;
} Insight;

void insight_clear(Insight *insight);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Insight, insight_clear)

#define PATTERNS_HELP                                                                                                  \
    "Also print strides, address groups, reuse distances, the miss-ratio curve and push-back distances"

/* Prints the advice, after the patterns if `shows_patterns`; under --csv both go to stderr. With --out it writes the
 * tables of both. */
bool insight_report(const CacheProfile *profile, const Options *options, bool shows_patterns, Insight *insight,
                    GError **error);
