/* What the study shows, in sentences. */
#pragma once

#include "study/stream/agenda.h"
#include "study/study.h"

/* Also counts the versions that failed among the report's failures. */
void stream_findings(const Agenda *agenda, const StudyReport *report);
