/* Showing one comparison, as trials_compare returns it, and keeping it under --out. */
#pragma once

#include "cli/options.h"
#include "trial/trial.h"

TrialSettings verdicts_settings(const Options *options);

/* The comparison's log: in memory, or with --out in that folder, beside a manifest that it must agree with.
 * `toolchain` is NULL if nothing is compiled. `facts` (keys and values up to a NULL key, or NULL) bind too. */
TrialLog *verdicts_open_log(const Options *options, const Toolchain *toolchain, const char *const (*facts)[2],
                            GError **error);

/* The original, the winner and the control. */
#define TRIALS_IN_ROUND 3.0

/* An input error if --repeats is too few to confirm a winner. */
bool verdicts_check_repeats(const Options *options, GError **error);

/* The log of the trials that confirm a search. It binds the original and the strategy too, so that a folder resumes
 * only the search that it began. */
TrialLog *verdicts_open_search(const Options *options, const Toolchain *toolchain, Trials *trials, const char *strategy,
                               const char *const (*facts)[2], GError **error);

/* Rounds of confirming: --repeats if that was given, or else as many of `wanted` as fit, and at least `least`. */
typedef struct {
    double least, wanted;
    double seconds, trial_seconds; /* for all of them, and for one trial */
} RoundsRequest;
unsigned verdicts_choose_rounds(const Options *options, RoundsRequest request);

/* Prints a row for each variant, then the noise floor, and what failed or needs more repeats. */
void verdicts_print(const GArray *judgements, const TrialLog *log, bool as_csv);

/* Writes summary.csv and the chart in `folder`. */
bool verdicts_save(const GArray *judgements, const TrialLog *log, const char *title, const char *folder,
                   GError **error);
