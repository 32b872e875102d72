/* The versions of a kernel that the study times. Each is made once, at the workload's own sizes, and stored as a
 * proposal; every experiment then runs that same source. */
#pragma once

#include "study/stream/agenda.h"
#include "study/study.h"

#define ORIGINAL "original"
#define STREAM_PAPER "stream/paper"
#define STREAM_AUTO "stream/auto"
#define INTRINSICS "intrinsics"   /* the file that --intrinsics names */
#define UNDISTURBED "undisturbed" /* the original, called before a working set is warmed and not after */

/* The forms of the paper's Figure 1, which stream the arrays that --streams names at every size, or none. */
#define ALWAYS_STREAMED "vector-stream"
#define FORMS "scalar scalar-stream vector " ALWAYS_STREAMED

#define VERSIONS ORIGINAL " " FORMS " " STREAM_PAPER " " STREAM_AUTO " " INTRINSICS " " UNDISTURBED

/* The arrays in a value of --streams. */
GStrv expert_arrays(const char *streams);

/* Whether --intrinsics has the kernel's function, and --streams names arrays that it writes. */
bool versions_accept(const Suite *suite, const Workload *workload, GError **error);

/* Those that an experiment holds against the original, with spaces between them. */
char *versions_of(const Workload *workload, Experiment experiment);

/* Fails if the file with intrinsics is no longer what the results hold. */
bool versions_check_unchanged(const Agenda *agenda, const Suite *suite, const Workload *workload, GError **error);

/* Stores those that the workload's items name and the results lack. */
bool versions_propose(const Agenda *agenda, const Visit *visit, GError **error);

/* Runs the rounds that an item lacks, in trials that were opened as it says. */
bool versions_compare(const Agenda *agenda, const Item *item, const Visit *visit, GError **error);
