/* Trade-off graphs over all platforms, as in Knijnenburg, Kisuki and Gallivan: a benchmark on a platform is one case.
 */
#pragma once

#include "study/compare/runs.h"

/* Columns suite,strategy,runs,cases,level,executions,share: the share of the cases with a speedup to find that have
 * reached that level of it. The curves end where the first run's budget does. A suite's rows lie together by strategy,
 * and then by level. */
Table *pooled_table(const GPtrArray *runs, GError **error);

/* For each strategy, the mean over the levels after some round numbers of executions. */
Table *view_pooled(const GPtrArray *runs, const Table *pooled);

/* Draws SUITE-trade-off-STRATEGY and SUITE-executions in `folder`, and puts them on the page. */
bool pooled_draw(const Table *pooled, Page *page, const char *folder, GError **error);
