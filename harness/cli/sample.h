/* profile --sample: events of the real machine, in place of simulated misses. */
#pragma once

#include "cli/page.h"

typedef struct {
    char *event, *typed_period; /* the flags; NULL if not given */
    guint64 period;
} SampleOptions;

/* Reads the period, and refuses flags that only a simulation has; `other_flag` is one that the caller found, or NULL.
 */
bool sample_check(SampleOptions *sample, const Options *options, const char *other_flag, GError **error);

/* Samples the program, prints the tables, and with --out writes them; and likewise the page. */
bool sample_report(const SampleOptions *sample, const Options *options, PageTarget *page, GError **error);
