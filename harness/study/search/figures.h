/* The search study's figures. Each puts itself on the page of a report that has a folder for figures. */
#pragma once

#include "study/search/outcomes.h"

/* One graph for each search, then all of them together against executions and against seconds. Some benchmark must have
 * a speedup to find. */
bool draw_trade_offs(const Outcomes *outcomes, const StudyReport *report, GError **error);

/* A heat map of each finished benchmark's space. */
bool draw_spaces(const Outcomes *outcomes, const StudyReport *report, GError **error);
