/* What each rule makes of each store, at every size that the study runs: the table SUITE-stores.csv. */
#pragma once

#include "study/suite.h"

#define STORE_NUMBERS "bytes,line,distance_bytes,threshold_bytes"
#define STORE_COLUMNS "workload,strategy,array,decision,streams," STORE_NUMBERS ",reason"

/* Adds the rows of both rules for a workload's kernel at some size. A kernel that cannot be analysed has none, and
 * the strategies say why. */
void stores_add(Table *stores, const Workload *workload, const Kernel *kernel, const Caches *caches);

/* A copy without the workload's rows. */
Table *stores_without(const Table *stores, const char *workload);

/* The largest footprint at which the workload was analysed; NAN if none. */
double stores_largest_bytes(const Table *stores, const char *workload);

/* The distance above which a strategy's rule streams; NAN if it analysed nothing. */
double stores_threshold_bytes(const Table *stores, const char *strategy);

/* The arrays that a strategy's rule streams at that footprint, each once. */
GStrv stores_streamed(const Table *stores, const char *workload, const char *strategy, double bytes);

/* The footprint above which its first store streams, from the distances at the sizes on either side; NAN if it streams
 * at all of the sizes or at none. */
double stores_switch_bytes(const Table *stores, const char *workload, const char *strategy);
