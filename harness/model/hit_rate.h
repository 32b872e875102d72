/* What a transformed band does to the first-level cache, worked out without running it. */
#pragma once

#include "nest/transform.h"
#include "platform/topology.h"
#include "workload/kernel.h"

/* A band of a kernel, with its arrays laid out in memory at the kernel's sizes. One thread at a time may use it.
 * Only hit_model_new touches isl, so once they are made, separate models of one kernel can serve separate threads. */
typedef struct HitModel HitModel;

/* The kernel and the band must outlive it. An input error, with the line, if the sizes leave the band's loops or
 * addresses open. */
HitModel *hit_model_new(const Kernel *kernel, const Band *band, const CacheLevel *cache, GError **error);
void hit_model_free(HitModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HitModel, hit_model_free)

/* The share of the source's array references that hit, under a transformation without vectors. Both repeat exactly.
 * The band runs alone, from an empty LRU cache in which writes allocate. The fast mode samples, with work that does not
 * grow with the sizes. */
double hit_rate_exact(HitModel *model, const Transform *transform);
double hit_rate_fast(HitModel *model, const Transform *transform);

/* Coleman and McKinley's working set of one tile: the tile's footprint of each operand that moves with the innermost
 * loop, and a line for each other. */
double working_set_bytes(const HitModel *model, const Transform *transform);
