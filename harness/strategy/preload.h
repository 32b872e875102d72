/* The strategies that schedule a program's loads early on the VLIW model: preload/auto and preload/paper.
 *
 * The paper's rule lengthens every load of each stall-heavy function by the function's normalised distance, and keeps
 * the loads' order. preload/auto gives each load a distance of its own, in cycles or as a prefetch, and keeps only what
 * simulates faster, so it is never slower than the original. docs/vliw-compiler.md has both. */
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
    const SimulationRequest *run;
    const Simulation *baseline; /* of the original on that machine and run, which spares simulations; or NULL */
} PreloadRequest;

typedef struct {
    Image *image;              /* never NULL; the original schedule again if nothing was worth changing */
    Simulation *simulation;    /* of that image */
    SiteDistance *distances;   /* by site: what it was compiled with */
    unsigned function_count;   /* that were rescheduled */
    unsigned simulation_count; /* that the choice took */
    char *detail;              /* one line: what was done, or why nothing was */
} Preloaded;

void preloaded_clear(Preloaded *preloaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preloaded, preloaded_clear)

/* Fails if a simulation does, or if a schedule changes the program's output. Threads may call it at the same time. */
bool preload_schedule(PreloadStrategy strategy, const PreloadRequest *request, Preloaded *preloaded, GError **error);
