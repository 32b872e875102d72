/* Showing one comparison, as trials_compare returns it, and keeping it under --out. */
#pragma once

#include "cli/options.h"
#include "trial/trial.h"

TrialSettings verdicts_settings(const Options *options);

/* The comparison's log: in memory, or with --out in that folder, beside a manifest that it must agree with.
 * `toolchain` is NULL if nothing is compiled. `facts` (keys and values up to a NULL key, or NULL) bind too. */
TrialLog *verdicts_open_log(const Options *options, const Toolchain *toolchain, const char *const (*facts)[2],
                            GError **error);

/* Prints a row for each variant, then the noise floor, and what failed or needs more repeats. */
void verdicts_print(const GArray *judgements, const TrialLog *log, bool as_csv);

/* Writes summary.csv and the chart in `folder`. */
bool verdicts_save(const GArray *judgements, const TrialLog *log, const char *title, const char *folder,
                   GError **error);
