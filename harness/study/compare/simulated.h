/* Holding a run's simulated figures to another's. */
#pragma once

#include "study/compare/checks.h"
#include "study/compare/runs.h"

/* Adds one check: they are the same, wherever what decides them is. It says what it had to leave out, and why. */
void simulated_hold(const Run *run, const Run *reference, Table *checks);
