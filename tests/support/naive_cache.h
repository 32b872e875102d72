/* A cache by the textbook, as the independent answer for simulations: each set is an array from newest to oldest. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct NaiveCache NaiveCache;

typedef struct {
    bool is_hit, has_evicted, evicted_dirty;
    guint64 evicted;
} NaiveOutcome;

NaiveCache *naive_cache_new(unsigned sets, unsigned ways);
void naive_cache_free(NaiveCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NaiveCache, naive_cache_free)

NaiveOutcome naive_cache_access(NaiveCache *cache, guint64 line, bool dirties, bool allocates);
