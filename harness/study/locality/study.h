/* Tao and Karl's walk: versions of a program, each simulated by variable and kind of miss, advised on, and timed.
 * docs/locality-study.md describes its keys, tables and measures. */
#pragma once

#include "study/study.h"

#define HOST_CACHES "host"

extern const Study locality_study;

bool locality_study_run(const StudyRun *run, GError **error);
bool locality_study_report(const StudyReport *report, GError **error);
