/* Where the claims hold: each one about a swept workload, decided again at every size and cache of its sweep. */
#pragma once

#include "study/locality/ledger.h"

/* Adds a finding, and a map for each claim if the report has a folder. Nothing if there is no sweep. */
bool sweep_report(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error);
