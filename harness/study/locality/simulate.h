/* Profiling a workload's versions, at its own size and cache and over its sweep, into the ledger's tables. */
#pragma once

#include "study/locality/ledger.h"

/* The program's arguments for a version, with `size`, unless that is NULL, in place of the first. */
GStrv version_arguments(const Program *program, const char *version, const char *size);

/* Writes the tables, and last the workload's raw file. `timed_cores` is 0 if its versions are not to be timed. */
bool simulate_versions(Ledger *ledger, const Visit *visit, const Caches *host, unsigned timed_cores, GError **error);
