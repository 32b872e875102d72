/* A subject's original schedule and its preloaded ones, each checked and then simulated with several pending-load
 * queues. Every run's output is held against the native build's. */
#pragma once

#include "strategy/preload.h"
#include "vliw/subject.h"

#define ORIGINAL_SCHEDULE "original"
#define DEFAULT_QUEUES "0 1 8 16 32"

/* Sizes separated by commas or spaces, as unsigned, sorted and each once. The error says only what to give. */
GArray *queues_parse(const char *text, GError **error);

/* The one that strategies schedule for: the machine's own if it is listed, or else the longest. */
unsigned queues_choose(const GArray *queues, const VliwMachine *machine);

typedef struct {
    const Subject *subject;
    const VliwMachine *machine;
    const GArray *queues;
    const PreloadStrategy *strategies;
    unsigned strategy_count;
    double timeout_seconds; /* for the original's first run; the others get several times as long */
    Progress *progress;
} SweepRequest;

typedef struct {
    const char *name; /* ORIGINAL_SCHEDULE, or the strategy's */
    Preloaded made;   /* for the chosen queue */
    /* By queue. Where preload/auto's schedule is slower than the original, it is not kept: the original's run stands
     * here too. */
    const Simulation **runs;
    GPtrArray *simulations; /* owns the runs at the other queues */
} SweptSchedule;

typedef struct {
    const GArray *queues;
    unsigned queue;                                      /* the chosen one */
    SweptSchedule schedules[1 + PRELOAD_STRATEGY_COUNT]; /* the original, and then in the request's order */
    unsigned count;
} Sweep;

/* Fails if the program does, if it exits with a status other than 0, or if any output differs. */
Sweep *sweep_run(const SweepRequest *request, GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)
