/* The matrix study: every workload of a suite under every one of its strategies, in one comparison a workload. */
#pragma once

#include "study/study.h"

extern const Study matrix_study;

bool matrix_run(const StudyRun *run, GError **error);
bool matrix_report(const StudyReport *report, GError **error);
