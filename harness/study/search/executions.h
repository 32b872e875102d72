/* How many executions each strategy needs to get within 5% of the best, by the suite's groups of benchmarks. */
#pragma once

#include "study/search/outcomes.h"

/* As SUITE-executions.csv: a row for each strategy in each group, and then in "all". */
Table *executions_table(const Outcomes *outcomes);

/* Each takes that table. The first says it in the findings; the second lays it out, with each benchmark's figures. */
void executions_find(const Table *executions, const StudyReport *report);
void executions_show(const Table *executions, const Outcomes *outcomes, const StudyReport *report);
