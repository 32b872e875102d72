/* The search paper's space for one kernel: a square tile and an unroll factor for its main band (model/tile_space.h).
 * A point gives a variant to time, a file to keep, and what the models say of it. */
#pragma once

#include "model/tile_space.h"
#include "strategy/strategy.h"

typedef struct Tiled Tiled;

/* Uses the request's kernel, which must outlive it, and its caches. An input error is the reason why the kernel has no
 * such space. */
Tiled *tiled_new(const StrategyRequest *request, GError **error);
void tiled_free(Tiled *tiled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tiled, tiled_free)

/* For a search to time. Those of one unroll factor share a build, and the text lasts as long as `tiled`. */
Variant tiled_variant(Tiled *tiled, unsigned tile, unsigned unroll);

char *tiled_describe(const Tiled *tiled, unsigned tile, unsigned unroll);

/* The drop-in file, and a line on what was done. */
void tiled_propose(Tiled *tiled, unsigned tile, unsigned unroll, Proposal *proposal);

/* Simulated, in the fast mode, for the first-level cache. */
double tiled_hit_rate(Tiled *tiled, unsigned tile, unsigned unroll);

/* A tile's working set over the size of that cache. */
double tiled_working_set_share(const Tiled *tiled, unsigned tile, unsigned unroll);

/* Cycles, by the rough model of registers and cache traffic. */
double tiled_estimate(const Tiled *tiled, unsigned tile, unsigned unroll);
