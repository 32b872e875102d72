/* The preload study, after Ammenouche, Touati and Jalby, "Practical Precise Evaluation of Cache Effects on Low Level
 * Embedded VLIW Computing": simulate each workload with each pending-load queue, before and after preloading, and time
 * the same idea on this machine. See docs/preload-study.md. */
#pragma once

#include "study/preload/tables.h"
#include "study/study.h"

#define HOST_STRATEGY "preload/host"

/* What raw/SUITE/WORKLOAD.csv holds. It is written last, so it marks a workload as simulated. */
#define RECEIPT_COLUMNS "machine,native_pointer_bits,checksum"

extern const Study preload_study;

bool preload_study_run(const StudyRun *run, GError **error);
bool preload_study_report(const StudyReport *report, GError **error);

/* NULL if the workload is not simulated yet. */
Table *preload_read_receipt(const Results *results, const char *suite, const char *workload);

/* SUITE-cycles.csv and the others, with the rows of those workloads alone that have a receipt. */
bool preload_read_tables(const Results *results, const char *suite, ModelTables *tables, GError **error);
