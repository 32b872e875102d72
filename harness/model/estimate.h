/* A walk's miss rate from samples, at a cost that does not grow with its sizes. */
#pragma once

#include "model/probe.h"

/* The probe must have stamps. */
double estimate_miss_rate(Probe *probe, const Walk *walk);
