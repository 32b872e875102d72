/* The layout study's figures. Each is only for a report that has a folder for them. */
#pragma once

#include "study/layout/cases.h"

/* The paper's Figures 3 to 6, of which each is one platform at one optimisation level. */
bool cases_draw_times(const Cases *cases, const StudyReport *report, const char *level, GError **error);

/* Its Figure 7, and ours of what the search believed beside what was confirmed. Nothing without generations. */
bool cases_draw_convergence(const Cases *cases, const StudyReport *report, GError **error);
bool cases_draw_believed(const Cases *cases, const StudyReport *report, GError **error);
