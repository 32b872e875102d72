/* The matrix study: every workload of a suite under every one of its strategies, in one comparison a workload. */
#pragma once

#include "study/matrix/matrix.h"
#include "study/study.h"

extern const Study matrix_study;

bool matrix_run(const StudyRun *run, GError **error);
bool matrix_report(const StudyReport *report, GError **error);

/* Times a workload's proposals, which must all be in the results, in one comparison with its original. */
bool matrix_compare(const StudyRun *run, const Matrix *matrix, const Workload *workload, Trials *trials,
                    Progress *progress, GError **error);

/* Writes SUITE-cells.csv. `last_column` is as for matrix_new. */
bool matrix_write(const StudyRun *run, const char *last_column, GError **error);

/* Draws the cells' speedups, if the report has figures, as SUITE-heat-map. */
bool matrix_draw(const Matrix *matrix, const StudyReport *report, const char *title, const char *description,
                 GError **error);
