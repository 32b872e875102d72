/* What the two preload strategies share. */
#pragma once

#include "strategy/preload.h"

/* One strategy's work on one program. */
typedef struct {
    const PreloadRequest *request;
    const Simulation *baseline; /* of the original, once there is one */
    uint64_t store_limit;       /* of its simulations, or 0 */
    unsigned simulation_count;
} PreloadChoice;

/* A copy of `like`, or all zero if that is NULL. */
SiteDistance *preload_distances(const PreloadChoice *choice, const SiteDistance *like);

Simulation *preload_simulate(PreloadChoice *choice, const Image *image, AccessObserver *observer, GError **error);

/* Simulates the trial's image, and fails unless its output is the baseline's. */
bool preload_try(PreloadChoice *choice, Preloaded *trial, GError **error);

/* Each fills in the image, the simulation, the distances and the detail. */
bool preload_by_paper(PreloadChoice *choice, Preloaded *preloaded, GError **error);
bool preload_by_search(PreloadChoice *choice, Preloaded *preloaded, GError **error);
