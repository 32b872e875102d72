/* The rule that decides a claim: conditions on a study's measures, joined by "and".
 *
 *     speedup(saxpy, stream/auto) > 1.2 and reached(eo, 100, 100%) between 38% and 58%
 *
 * A condition holds if the measure's whole interval meets it, and fails if none of the interval does. */
#pragma once

#include "base/error.h"

typedef struct Suite Suite;

typedef enum {
    UNIT_NUMBER,
    UNIT_RATIO, /* shown with × */
    UNIT_SHARE, /* 1 is 100%; shown, and written in rules, as a percentage */
} MeasureUnit;

typedef struct {
    double value;     /* NAN if it was not measured */
    double low, high; /* the value itself if it is exact; NAN, or infinite, on a side that the data cannot bound */
    /* The figure that shows it, named as for study_figure; either may be NULL. Like the remark, they are borrowed. */
    const char *figure, *figure_detail;
    const char *remark; /* such as why there is no value; may be NULL */
} Estimate;

/* Something that a study can put a figure and an interval to. A list of them is ended by one without a name. */
typedef struct {
    const char *name;
    const char *parameters; /* their names, with ", " between them; one called workload is checked for the study */
    MeasureUnit unit;
    /* Whether the arguments make sense, before anything is measured; may be NULL. */
    bool (*check)(const Suite *suite, const char *const *arguments, GError **error);
    /* `study` is what was given to claims_decide. The arguments come from a CSV, so any of them may name nothing. */
    Estimate (*estimate)(const void *study, const char *const *arguments, double confidence);
} Measure;

/* No value, for this reason. */
Estimate estimate_missing(const char *remark);

typedef struct {
    char *text; /* as it was written */
    char *call; /* the measure with its arguments */
    const Measure *measure;
    GStrv arguments;
    double least, most; /* infinite where open */
    bool is_strict;     /* the bounds themselves do not meet it */
} Condition;

/* Condition; the array frees their strings. `measures` may be NULL. The error has no file and line. */
GArray *rule_parse(const char *rule, const Measure *measures, GError **error);

typedef enum { CLAIM_NOT_REPRODUCED, CLAIM_INCONCLUSIVE, CLAIM_REPRODUCED, CLAIM_VERDICTS } ClaimVerdict;

const char *claim_verdict_name(ClaimVerdict verdict);

/* A rule's verdict is the least of its conditions'. */
ClaimVerdict condition_decide(const Condition *condition, const Estimate *estimate);
