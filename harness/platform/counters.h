/* Performance counters: libpfm4 names them and perf_event_open counts them. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

#include <linux/perf_event.h>

enum { MAX_COUNTERS = 16 };

/* What read() gives for a counter's descriptor. */
typedef struct {
    guint64 value, time_enabled, time_running;
} CounterReading;

typedef struct {
    char *name;
    /* Plain bytes, for a worker to pass to perf_event_open(&attr, 0, -1, -1, 0): user space only, starting disabled. */
    struct perf_event_attr attr;
    const char *obstacle; /* NULL if it counts here; otherwise why not, and the remedy */
} Counter;

typedef struct {
    Counter events[MAX_COUNTERS];
    size_t count;
} Counters;

/* Encodes comma-separated names (NULL: none) and tries each on `cpu` (-1: any). An unknown name is an input error. An
 * event that this machine cannot count is kept, with its obstacle, which is also noted to `progress`. */
Counters *counters_new(const char *names, int cpu, Progress *progress, GError **error);
void counters_free(Counters *counters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counters, counters_free)

/* The names of the events with the same obstacle as event `first`, or like it with none; NULL if one comes earlier. */
char *counters_sharing_obstacle(const Counters *counters, size_t first);

/* Fills in `attr` as a Counter has it. Returns NULL, or libpfm4's word for what is wrong with the name. */
const char *counter_encode(const char *name, int cpu, struct perf_event_attr *attr);

/* Whether cycles can be counted. */
bool counters_have_pmu(void);

/* The obstacle behind an errno of perf_event_open, given whether cycles can be counted; NULL for 0. */
const char *counter_obstacle(int code, bool has_pmu);

/* The count between two readings, scaled up if the counter was multiplexed; NaN if it never ran. `before` may be NULL.
 */
double counter_scale(const CounterReading *before, const CounterReading *after);

/* Counts whole commands: those that this thread starts between the two calls, from their exec on, with their children.
 * `counts` gets one value for each event, NaN for those not counted. */
typedef struct {
    int descriptors[MAX_COUNTERS];
    size_t count;
} ChildCounters;

ChildCounters counters_watch_children(const Counters *counters);
void counters_finish(ChildCounters *watch, double *counts);
