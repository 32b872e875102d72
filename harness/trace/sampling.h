/* Samples a hardware or kernel event while a program runs as its user built it, with no probes, and names each sample's
 * data and source line as the profiler does. Memory follows the program's live blocks, not the length of its run. */
#pragma once

#include "table/table.h"
#include "trace/variable.h"
#include "workload/program.h"

typedef struct {
    guint64 samples;
    guint64 events;                /* that the samples stand for */
    guint64 timed, latency_cycles; /* the samples that had a latency, and its sum */
} SampleCounts;

static inline void sample_counts_add(SampleCounts *sum, const SampleCounts *more)
{
    sum->samples += more->samples;
    sum->events += more->events;
    sum->timed += more->timed;
    sum->latency_cycles += more->latency_cycles;
}

typedef struct {
    DataVariable data;
    char *label; /* the name, with its place if another variable has that name too */
    SampleCounts counts;
} SampledVariable;

/* The samples of one source line on one variable. */
typedef struct {
    unsigned variable;
    SourcePlace place;
    SampleCounts counts;
} SampledUse;

typedef struct {
    char *event;
    SampleCounts total;
    guint64 lost;      /* dropped by the kernel, because we did not keep up */
    guint64 elsewhere; /* in child processes, which are left out */
    GArray *variables; /* SampledVariable, the most events first */
    GArray *uses;      /* SampledUse, likewise */
    ProcessResult run; /* the program's output and how it ended */
    struct Symbols *symbols;
} SampleProfile;

void sample_profile_free(SampleProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampleProfile, sample_profile_free)

typedef struct {
    const Program *program;
    const char *event; /* and `period`: as for sampled_event_find */
    guint64 period;
    double timeout_seconds; /* 0: none */
    Progress *progress;     /* may be NULL */
} SampleRequest;

/* A program that fails, crashes or times out still gives its samples up to then: see SampleProfile.run. */
SampleProfile *sampling_run(const SampleRequest *request, GError **error);

/* With at most `most` rows, after the total's in the first. docs/sampling.md has the columns. */
Table *sample_variables_table(const SampleProfile *profile, unsigned most);
Table *sample_lines_table(const SampleProfile *profile, unsigned most, bool has_short_names);
