/* The figures that the preload study puts to its claims. Those of the model are exact. */
#pragma once

#include "study/matrix/matrix.h"
#include "study/preload/tables.h"
#include "study/rule.h"
#include "study/skips.h"

/* What the run's folder holds of a suite. */
typedef struct {
    const Results *results;
    ModelTables tables;
    Matrix *matrix; /* a row for each workload, with the host's cell */
    double queue;   /* that was scheduled for */
} Evidence;

/* For claims; `study` is the Evidence. */
extern const Measure PRELOAD_MEASURES[];
bool preload_check_argument(const char *parameter, const char *argument, GError **error);
bool preload_rests_on(const Condition *condition, const Skip *skip);

/* The measure of this name, at 95% confidence. */
Estimate preload_estimate(const Evidence *evidence, const char *measure, const char *const *arguments);
