/* Settling a workload's comparisons for this machine's caches, cores and memory. */
#pragma once

#include "study/stream/agenda.h"
#include "study/study.h"

/* Adds its items and its stores to an agenda that has no items of it, and writes that. */
bool agenda_settle(Agenda *agenda, const StudyRun *run, const Workload *workload, GError **error);
