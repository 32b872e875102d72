#include "trace/patterns/outcomes.h"

#include "cache/blank.h"
#include "cache/line_map.h"
#include "cache/reuse.h"

typedef struct {
    Cache cache;
    ReuseStack *all;
    ReuseStack **sets; /* each made at its first use */
    LineMap evictions; /* line -> the index of the access that last put it out */
} ThreadCache;

static guint32 distance_of(guint64 distance)
{
    return distance == REUSE_COLD ? OUTCOME_FIRST_USE : (guint32)distance;
}

static AccessOutcome use_line(ThreadCache *own, guint64 line, size_t index)
{
    ReuseStack **set = &own->sets[cache_set_of(&own->cache, line)];
    if (!*set)
        *set = reuse_stack_new();
    const CacheOutcome outcome = cache_access(&own->cache, line, CACHE_READ);
    AccessOutcome result = {distance_of(reuse_stack_use(own->all, line)), distance_of(reuse_stack_use(*set, line)),
                            .is_miss = !outcome.is_hit};
    if (result.is_miss && result.reuse != OUTCOME_FIRST_USE)
        result.push_back = (guint32)(index - *line_map_at(&own->evictions, line));
    if (outcome.evicted != CACHE_NO_LINE)
        *line_map_at(&own->evictions, outcome.evicted) = index;
    return result;
}

static void thread_cache_clear(ThreadCache *own)
{
    for (guint32 set = 0; set < own->cache.set_count; set++)
        reuse_stack_free(own->sets[set]);
    g_free((void *)own->sets);
    reuse_stack_free(own->all);
    line_map_clear(&own->evictions);
    cache_clear(&own->cache);
}

AccessOutcome *outcomes_find(const RecordedWindow *window, const CacheLevel *cache)
{
    AccessOutcome *outcomes = g_new(AccessOutcome, window->count);
    g_autofree ThreadCache *threads = g_new0(ThreadCache, G_MAXUINT8 + 1);
    const unsigned line_bits = (unsigned)__builtin_ctz(cache->line_bytes);
    for (size_t i = 0; i < window->count; i++) {
        ThreadCache *own = &threads[window->accesses[i].thread];
        if (!own->all) {
            own->cache = cache_blank(cache);
            own->all = reuse_stack_new();
            own->sets = g_new0(ReuseStack *, own->cache.set_count);
        }
        outcomes[i] = use_line(own, window->accesses[i].address >> line_bits, i);
    }
    for (unsigned thread = 0; thread <= G_MAXUINT8; thread++)
        thread_cache_clear(&threads[thread]);
    return outcomes;
}

const char *set_operation_name(SetOperation operation)
{
    static const char *const names[] = {[SET_LOAD] = "load", [SET_REPLACE] = "replace", [SET_HIT] = "hit"};
    return names[operation];
}

unsigned set_of_address(const CacheLevel *cache, guint64 address)
{
    return (unsigned)(address / cache->line_bytes % cache_level_sets(cache));
}

GArray *set_history(const RecordedWindow *window, const CacheLevel *cache, unsigned thread, unsigned set, size_t most)
{
    GArray *events = g_array_new(false, false, sizeof(SetEvent));
    g_auto(Cache) lone =
        cache_blank(&(CacheLevel){(size_t)cache->ways * cache->line_bytes, cache->ways, cache->line_bytes});
    g_autofree unsigned *ways = g_new0(unsigned, cache->ways); /* by slot, numbered as they fill */
    unsigned filled = 0;
    for (size_t i = 0; i < window->count && events->len < most; i++) {
        const RecordedAccess *access = &window->accesses[i];
        if (access->thread != thread || set_of_address(cache, access->address) != set)
            continue;
        const CacheOutcome outcome = cache_access(&lone, access->address / cache->line_bytes, CACHE_READ);
        const SetOperation operation = outcome.is_hit                     ? SET_HIT
                                       : outcome.evicted == CACHE_NO_LINE ? SET_LOAD
                                                                          : SET_REPLACE;
        if (operation == SET_LOAD)
            ways[outcome.slot] = filled++;
        const SetEvent event = {i, ways[outcome.slot], operation};
        g_array_append_val(events, event);
    }
    return events;
}
