/* The most that one core can compute or read, under a toolchain's flags. Each roof is an ordinary kernel, timed by the
 * same trials as the code that is held against it. Clock speed drifts, so sample a roof next to that code's trials. */
#pragma once

#include "trial/trial.h"

typedef struct Roof Roof;

/* Multiply-adds at the toolchain's vector width, on elements of 8 bytes (double) or 4 (float). Its rate is in
 * floating-point operations a second. The toolchain must outlive the roof. */
Roof *roof_open_peak(size_t element_bytes, const Toolchain *toolchain, const TrialSettings *settings, GError **error);

/* Reading `footprint_bytes` over and over. Its rate is in bytes a second. */
Roof *roof_open_read(size_t footprint_bytes, const Toolchain *toolchain, const TrialSettings *settings, GError **error);

void roof_free(Roof *roof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roof, roof_free)

/* The best rate of `count` new trials: noise only ever lowers it. */
bool roof_measure(Roof *roof, unsigned count, double *rate, GError **error);

/* The roof's kernel, open for other trials. */
Trials *roof_trials(const Roof *roof);
