/* What can be checked of a run by itself, on any platform. */
#pragma once

#include "study/compare/checks.h"
#include "study/compare/runs.h"

/* Adds these checks: the run is finished and nothing in it failed; its files are as it sealed them; and its verdicts,
 * cells, claims and sums follow from its raw tables. */
void audit_run(const Run *run, Table *checks);

/* Adds the check that a reference's files are as they were sealed. It had the others when it was stored. */
void audit_reference(const Run *reference, Table *checks);
