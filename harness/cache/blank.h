/* A lone cache on the heap, for short simulations. Its geometry must be one that hierarchy_new accepts. */
#pragma once

#include "platform/topology.h"
#include "runtime/cache_core.h"

static inline size_t cache_level_sets(const CacheLevel *shape)
{
    return shape->bytes / shape->line_bytes / shape->ways;
}

static inline Cache cache_blank(const CacheLevel *shape)
{
    const guint32 sets = (guint32)cache_level_sets(shape);
    return cache_make(sets, shape->ways, g_malloc0(cache_memory_bytes(sets, shape->ways)));
}

static inline void cache_clear(Cache *cache)
{
    g_free(cache->sets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cache, cache_clear)
