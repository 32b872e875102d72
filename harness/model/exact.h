/* The counts of a whole walk from an empty cache, exactly as if every reference had been simulated. */
#pragma once

#include "model/probe.h"

ProbeCounts exact_counts(const Walk *walk, unsigned sets, unsigned ways);
