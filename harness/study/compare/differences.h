/* What differs between runs: the platform, the program, and what was asked of it. */
#pragma once

#include "study/compare/runs.h"

/* Columns run,kind,fact,value: a row for each run that has a fact on which runs differ. The kind is `platform`,
 * `software` or `input`. A suite that a run lacks is one fact, and its settings are no others. */
Table *differences_table(const GPtrArray *runs);

/* Whether a column of suites.csv or workloads.csv is a setting, and not a name, a remark or a consequence. */
bool is_setting(const char *column);
