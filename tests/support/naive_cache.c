#include "support/naive_cache.h"

#include <string.h>

typedef struct {
    guint64 line;
    bool is_valid, is_dirty;
} Way;

struct NaiveCache {
    unsigned sets, ways;
    Way contents[];
};

NaiveCache *naive_cache_new(unsigned sets, unsigned ways)
{
    NaiveCache *cache = g_malloc0(sizeof *cache + sizeof(Way) * sets * ways);
    cache->sets = sets;
    cache->ways = ways;
    return cache;
}

void naive_cache_free(NaiveCache *cache)
{
    g_free(cache);
}

NaiveOutcome naive_cache_access(NaiveCache *cache, guint64 line, bool dirties, bool allocates)
{
    Way *set = &cache->contents[line % cache->sets * cache->ways];
    unsigned way = 0;
    while (way + 1 < cache->ways && set[way].is_valid && set[way].line != line)
        way++;
    const Way old = set[way];
    NaiveOutcome outcome = {.is_hit = old.is_valid && old.line == line};
    if (!outcome.is_hit && !allocates)
        return outcome;
    if (!outcome.is_hit && old.is_valid)
        outcome = (NaiveOutcome){.has_evicted = true, .evicted = old.line, .evicted_dirty = old.is_dirty};
    memmove(set + 1, set, way * sizeof *set);
    set[0] = (Way){.line = line, .is_valid = true, .is_dirty = dirties || (outcome.is_hit && old.is_dirty)};
    return outcome;
}
