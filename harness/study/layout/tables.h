/* The layout study's tables, on the page. */
#pragma once

#include "study/layout/cases.h"
#include "study/speedups.h"

/* "+1.2%", and with its interval "+1.2% (−0.3% to +2.0%)". Empty where there is no number. */
Phrase phrase_share(double share);
Phrase phrase_estimate(Estimate estimate);

/* The paper's Tables 1 and 2. */
void cases_show_platforms(const Cases *cases, const StudyReport *report);
void cases_show_programs(const Cases *cases, const StudyReport *report);

/* Its Tables 3 and 4, for each strategy, level and cache that was simulated, and the counters. */
void cases_show_misses(const Cases *cases, const StudyReport *report, const GPtrArray *levels);

/* What each strategy did, with links to the layouts. */
void cases_show_layouts(const Cases *cases, const StudyReport *report);
