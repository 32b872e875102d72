/* What a matrix shows, in sentences. */
#pragma once

#include "study/matrix/matrix.h"
#include "study/study.h"

void matrix_findings(const Matrix *matrix, const StudyReport *report);
