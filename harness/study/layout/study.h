/* The layout study, after Chevalier-Boisvert and Verbrugge, "A Stochastic Approach to Instruction Cache Optimization":
 * lay each program out by each strategy, simulate the results' misses, and time them afresh. See
 * docs/layout-study.md. */
#pragma once

#include "layout/method.h"
#include "study/study.h"

extern const Study layout_study;

bool layout_study_run(const StudyRun *run, GError **error);
bool layout_study_report(const StudyReport *report, GError **error);

/* A saved layout within the results, by suite, workload and strategy. */
#define LAYOUT_FILE "%s/layouts/%s/%s/%s.layout"

/* In place of a strategy, of a preset, and of an optimisation level. */
#define ORIGINAL "original"
#define HOST_CACHE "host"
#define ALL_LEVELS "all"

/* By its name, with or without "layout/"; LAYOUT_METHODS if there is none. */
LayoutMethod method_named(const char *name);

/* The words of one of a suite's keys, from its row of Results.suites. */
GStrv suite_words(const Results *results, size_t suite, const char *key);

/* A known preset, or the host. */
bool is_cache_name(const char *name, GError **error);
