/* Where a kernel stands on this core's roofline. */
#pragma once

#include "trial/trial.h"

/* Measures the roofs, and returns a sentence on a call that takes `seconds` on `threads` cores. */
char *standing_describe(const Kernel *kernel, double seconds, unsigned threads, const TrialSettings *settings,
                        GError **error);
