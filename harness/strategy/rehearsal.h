/* A slow kernel that repeats the same sweep many times, as a stencil does, is searched on its first few sweeps. Those
 * have the same sizes, and so the same caches, as the whole. */
#pragma once

#include "strategy/rewrite.h"

typedef struct {
    Function function; /* these two are shallow copies, with the shortened text */
    Kernel kernel;
    Trials *trials; /* NULL if the kernel is searched whole */
} Rehearsal;

/* If it opens trials, it also shortens the variants of `base`, which must have no transformations yet. Judging time
 * tiles takes more sweeps. */
bool rehearsal_open(Rehearsal *rehearsal, Rewrite *base, bool tiles_time, const StrategyRequest *request,
                    GError **error);
void rehearsal_clear(Rehearsal *rehearsal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rehearsal, rehearsal_clear)
