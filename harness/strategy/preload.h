/* The strategies that schedule a program's loads early on the VLIW model: preload/auto and preload/paper.
 *
 * What they need of a simulation, besides the five parts of each function's cycles:
 *   - for each function, the sum over its missing loads of (use - load) / loads in flight, and their number;
 *   - for each site, its executions, its misses, and the dcache stall cycles that it caused;
 *   - on request, a log of the accesses that started a miss in the data cache, stores included and in order: the
 *     site, the address, and the cycle not counting dcache stalls. */
#pragma once

#include "vliw/compile.h"
#include "vliw/simulator.h"

typedef enum { PRELOAD_AUTO, PRELOAD_PAPER, PRELOAD_STRATEGY_COUNT } PreloadStrategy;

/* "preload/auto" or "preload/paper". */
const char *preload_strategy_name(PreloadStrategy strategy);

/* By full or short name. The error lists the names. */
bool preload_strategy_find(const char *name, PreloadStrategy *strategy, GError **error);

typedef struct {
    const VliwProgram *program;
    const VliwMachine *machine; /* with the pending-load queue to schedule for */
    const Image *original;      /* what vliw_compile gives without a plan */
    const VliwRun *run;         /* the simulator's request: the program's arguments, input and limits */
} PreloadRequest;

typedef struct {
    Image *image;              /* never NULL; the original schedule again if nothing was worth changing */
    SiteDistance *distances;   /* by site: what it was compiled with */
    unsigned function_count;   /* that were rescheduled */
    unsigned simulation_count; /* that the choice took */
    char *detail;              /* one line: what was done, or why nothing was */
} Preloaded;

void preloaded_clear(Preloaded *preloaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preloaded, preloaded_clear)

/* Fails if a simulation does, or if a schedule changes the program's output. Threads may call it at the same time. */
bool preload_schedule(PreloadStrategy strategy, const PreloadRequest *request, Preloaded *preloaded, GError **error);
