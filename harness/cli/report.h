/* How `report` ends, and `run` with it. */
#pragma once

#include "study/study.h"

/* Prints the findings and where the results and the page are. Returns the exit status. */
int print_findings(const Findings *findings, const char *results, const char *plots);
