/* From raw trials to verdicts. These are pure functions of the records, so a report needs only trials.csv. */
#pragma once

#include "table/table.h"
#include "trial/record.h"

/* A number that was not measured, or that too few rounds cannot give, is NAN. */
typedef struct {
    char *workload;
    char *variant;
    Role role;
    Verdict verdict;
    unsigned rounds;                  /* that were paired with the baseline's */
    double median_seconds;            /* of one call */
    double speedup;                   /* the median of the baseline's time over the variant's, round by round */
    double speedup_low, speedup_high; /* at 95% confidence for all the workload's variants together */
    double noise;                     /* the workload's floor: how far the control's interval reaches from 1 */
    unsigned repeats_needed;          /* to decide an inconclusive difference of the size seen; 0 if none would */
    double counts[MAX_TRIAL_EVENTS];  /* medians */
    char *detail;                     /* where a failure was; otherwise "" */
} Judgement;

/* A Judgement for each variant of `workload` (NULL: of every workload, as they first appear): the baseline, the
 * variants in the caller's order, then the control. The array frees its strings. */
GArray *trials_judge(const TrialLog *log, const char *workload);

/* The judgement of that variant among those of one workload, which may be NULL; or NULL. */
const Judgement *judgements_find(const GArray *judgements, const char *variant);

/* Whether there is one, and its variant has had so many rounds or has failed. */
bool judgement_is_complete(const Judgement *judgement, double repeats);

/* As summary.csv: workload,variant,role,median_seconds,speedup,speedup_low,speedup_high,verdict,rounds,repeats_needed,
 * noise,source,detail and a column for each of `events` (ended by NULL; may be NULL). */
Table *judgements_table(const GArray *judgements, const char *const *events);
