/* What a matrix shows, in sentences. */
#pragma once

#include "study/matrix/matrix.h"
#include "study/study.h"

void matrix_findings(const Matrix *matrix, const StudyReport *report);

/* Just the variants that were wrong, crashed or hung, which it counts among the report's failures. */
void matrix_find_failures(const Matrix *matrix, const StudyReport *report);
