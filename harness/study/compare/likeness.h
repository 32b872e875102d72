/* Whether two runs measured the same thing on the same platform. Each function that returns text returns NULL if they
 * did, and otherwise what differs. */
#pragma once

#include "study/results.h"

/* The facts that must match for times to be held against each other. */
#define PLATFORM_FACTS                                                                                                 \
    "machine,architecture,caches,cores,smt,governor,page_bytes,huge_pages,compiler,cflags,libs,assumed_caches,seed"

/* Of the manifests' facts `keys`, with commas: "compiler is clang 19.1.7, not gcc 12.2.0". */
char *facts_differ(const Results *run, const Results *other, const char *keys);

/* By its settings, its suite's, and where that can be told its source. Rounds and search
 * budgets count only if `for_times`. */
char *workload_differs(const Results *run, const Results *other, const char *suite, const char *workload,
                       bool for_times);
