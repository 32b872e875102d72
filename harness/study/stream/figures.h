/* The study's figures. Each goes on the page too, and is for a report that has a folder for figures. */
#pragma once

#include "study/stream/agenda.h"
#include "study/study.h"

/* `items` are at least one, and apart from the first kind all of one workload and experiment. */
typedef bool DrawItems(const Agenda *agenda, const GPtrArray *items, const StudyReport *report, GError **error);

DrawItems draw_times, draw_sweep, draw_pollution, draw_cores;

/* What tells an item from the others in its figure, in words. */
char *item_heading(const Item *item);
