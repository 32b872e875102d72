/* A sample of a simulation's accesses around its misses, from which to learn what each site could prefetch. It holds
 * evenly spread stretches of those events, and stays small however long the run is. */
#pragma once

#include "vliw/simulator.h"

/* A site's first access to a line that missed then or shortly before. */
typedef struct {
    uint64_t cycle; /* static */
    uint32_t site, address;
    bool has_missed;
} MissEvent;

enum { RECENT_MISSES = 1024 };

typedef struct {
    AccessObserver observer; /* for the SimulationRequest */
    GArray *events;          /* of MissEvent, in order */
    uint64_t *event_counts;  /* by site, sampled or not */

    uint32_t site_count;
    unsigned line_bits;
    uint64_t event_count;
    uint64_t spacing;     /* one stretch in this many is kept */
    uint32_t *last_lines; /* by site */
    struct {
        uint32_t line;
        uint64_t cycle;
    } recent[RECENT_MISSES];
} MissTrace;

MissTrace *miss_trace_new(const Image *image, const VliwMachine *machine);
void miss_trace_free(MissTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MissTrace, miss_trace_free)
