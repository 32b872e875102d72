/* The comparisons that a suite comes to on the machine that ran it, and what trials.csv says of each so far. They are
 * settled before a workload is measured and kept in SUITE-comparisons.csv, beside the analysis's SUITE-stores.csv. */
#pragma once

#include "stats/summary.h"
#include "study/results.h"

typedef enum {
    EXPERIMENT_VERSIONS,  /* every version, at the workload's own sizes */
    EXPERIMENT_SWEEP,     /* at another size */
    EXPERIMENT_POLLUTION, /* a working set is timed, after the call */
    EXPERIMENT_CORES,     /* on several cores */
    EXPERIMENT_RECHECK,   /* fresh trials at a size where stream/auto seemed to lose; these follow from the sweep's */
} Experiment;

/* Those that a workload can choose. */
#define FURTHER_EXPERIMENTS "sweep pollution cores"

const char *experiment_name(Experiment experiment);

/* One comparison with the original. */
typedef struct {
    char *workload;
    Experiment experiment;
    char *label; /* tells it from the workload's others in the experiment: its bytes, cache level or cores */
    char *settings;
    double bytes; /* of one core's arrays */
    unsigned cores;
    double working_set_bytes; /* or 0 */
    char *versions;           /* with spaces between them */
    char *obstacle;           /* why it cannot be run; or NULL */

    char *key; /* in trials.csv */
    unsigned repeats;
    GArray *judgements; /* NULL until it has had all its rounds, so that looking early cannot pick a lucky moment */
} Item;

typedef struct {
    const Results *results;
    size_t row; /* in Results.suites */
    const char *suite;
    unsigned repeats;
    double tolerance; /* stream/auto loses where it takes more than this share longer than the original */
    GPtrArray *items; /* Item; a workload's are together, and within an experiment they rise */
    Table *stores;
} Agenda;

/* Empty if the run has not come so far. It lasts until the results are freed or register a suite. */
Agenda *agenda_read(const Results *results, size_t row, GError **error);
bool agenda_write(const Agenda *agenda, GError **error);
void agenda_free(Agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agenda, agenda_free)

/* Adds a copy of what precedes `key` in the draft. */
Item *agenda_add(Agenda *agenda, const Item *draft);

/* Judges the items that have had their rounds since, and adds the rechecks that they call for. */
void agenda_update(Agenda *agenda);

/* Items, borrowed, of a workload; NULL matches any. */
GPtrArray *agenda_select(const Agenda *agenda, const char *workload, Experiment experiment);

/* The one with this label, or with NULL the last; NULL if there is none. */
const Item *agenda_find(const Agenda *agenda, const char *workload, Experiment experiment, const char *label);

/* Whether the workload is not settled yet, or has an item that is pending. */
bool agenda_is_pending(const Agenda *agenda, const char *workload);
bool item_is_pending(const Item *item);

/* The workload's cell in workloads.csv; "" if there is none. */
const char *agenda_fact(const Agenda *agenda, const char *workload, const char *column);

/* The row of Results.proposals, or -1; and whether that is of this kind. */
gssize agenda_proposal(const Agenda *agenda, const char *workload, const char *version);
bool agenda_proposes(const Agenda *agenda, const char *workload, const char *version, ProposalKind kind);

/* NULL unless the item, which may be NULL, is finished and timed that version. */
const Judgement *item_judgement(const Item *item, const char *version);

/* A verdict, or "unchanged", "not-applicable", "left-out" or "pending". */
const char *item_outcome(const Agenda *agenda, const Item *item, const char *version);

/* ORIGINAL, its versions, and the control. */
GStrv item_entrants(const Item *item);

/* The median time of a version; all NAN if it has no judgement, or failed. */
MedianInterval item_seconds(const Agenda *agenda, const Item *item, const char *version);

/* The bytes of all its cores' arrays over the time; NAN where a working set was timed. */
double item_gigabytes_per_second(const Item *item, double seconds);

/* As SUITE-times.csv. */
Table *agenda_times(const Agenda *agenda);
