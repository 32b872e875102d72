/* Holding a run to a reference that `reference_store` made. See docs/verify.md. */
#pragma once

#include "study/compare/checks.h"
#include "study/compare/runs.h"

/* Adds the checks of platform, simulated figures, speedups and claims. Fails only if the reference cannot be read. */
bool verify_against(const Run *run, const Run *reference, Table *checks, GError **error);

/* Adds a note of the share of its claims that a run decided. `who` is "the run" or the like. */
void verify_note_decided(const Run *run, const char *who, Table *checks);
