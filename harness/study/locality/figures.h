/* The study's figures. Each draws nothing if the workload has nothing for it, and needs a report with a folder. */
#pragma once

#include "study/locality/ledger.h"

/* Figure 2: the baseline's misses by variable and kind. */
bool draw_variables(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error);

/* Figure 3: each version's hits and misses, and its time if it was timed. */
bool draw_overview(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error);

/* Figure 4: the first operations in one set. */
bool draw_set(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error);
