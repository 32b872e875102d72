/* Whether two shards belong to one run. */
#pragma once

#include "study/results.h"

/* Fails, naming the first difference, unless both have the same platform, flags, suites, claims and workloads. */
bool shards_agree(const Results *one, const Results *other, GError **error);
