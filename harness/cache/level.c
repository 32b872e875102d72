/* Nothing flows inwards, so each outer level works through a queue of what the one before passed on. That keeps one
 * level's state in the host's caches at a time, and tells it what to prefetch. */
#include "cache/level.h"

enum { PREFETCH_DISTANCE = 12 };

static void drain(Level *level);

CACHE_INLINE void pass_on(const Level *level, guint64 address, guint32 bytes, AccessType type)
{
    Level *next = level->next;
    if (!next)
        return;
    next->queue[next->queued++] = (Access){address, bytes, type};
    if (next->queued == LEVEL_QUEUE_LENGTH)
        drain(next);
}

static void write_out(Level *level, guint64 address, guint32 bytes)
{
    level->writes_out++;
    pass_on(level, address, bytes, ACCESS_WRITE);
}

CACHE_INLINE bool was_never_held(Level *level, guint64 line, unsigned flags)
{
    guint64 *bits = line_map_at(&level->held, line / 64);
    const guint64 bit = G_GUINT64_CONSTANT(1) << line % 64;
    const bool is_new = !(*bits & bit);
    if (!(flags & CACHE_NO_ALLOCATE))
        *bits |= bit;
    return is_new;
}

/* What has become of an access, over the lines that it has used so far. */
typedef struct {
    bool has_missed, has_shadow_missed, is_cold;
} Fate;

CACHE_INLINE CacheOutcome use_line(Level *level, guint64 line, unsigned flags, Fate *fate)
{
    const CacheOutcome outcome = cache_access(&level->cache, line, flags);
    fate->has_missed |= !outcome.is_hit;
    if (!level->tells_kinds)
        return outcome;
    const bool is_shadow_hit =
        level->shadow.ways ? cache_access(&level->shadow, line, flags & CACHE_NO_ALLOCATE).is_hit : outcome.is_hit;
    fate->has_shadow_missed |= !is_shadow_hit;
    if (!outcome.is_hit && !is_shadow_hit)
        fate->is_cold |= was_never_held(level, line, flags);
    return outcome;
}

CACHE_INLINE void count_miss(Level *level, AccessType type, Fate fate)
{
    level->misses[type][fate.is_cold ? MISS_COLD : fate.has_shadow_missed ? MISS_CAPACITY : MISS_CONFLICT]++;
}

CACHE_INLINE guint64 last_line_of(const Level *level, const Access *access)
{
    return (access->address + access->bytes - 1) >> level->line_bits;
}

CACHE_INLINE void serve_as_read(Level *level, const Access *access)
{
    const guint64 first = access->address >> level->line_bits, last = last_line_of(level, access);
    if (((first ^ level->last_line) | (first ^ last)) == 0)
        return;
    level->last_line = last;
    Fate fate = {0};
    guint64 line = first;
    do
        use_line(level, line, CACHE_READ, &fate);
    while (G_UNLIKELY(line++ != last));
    if (fate.has_missed) {
        count_miss(level, access->type, fate);
        pass_on(level, access->address, access->bytes, access->type == ACCESS_MODIFY ? ACCESS_READ : access->type);
    }
}

static void serve_by_policy(Level *level, const Access *access)
{
    const bool is_write = access->type == ACCESS_WRITE, stores = is_write || access->type == ACCESS_MODIFY;
    const bool is_through = level->policy == WRITE_THROUGH || level->policy == WRITE_THROUGH_NO_ALLOCATE;
    const bool allocates = !is_write || level->policy == WRITE_BACK || level->policy == WRITE_THROUGH;
    const unsigned flags = (stores && !is_through ? CACHE_DIRTY : 0U) | (allocates ? 0U : CACHE_NO_ALLOCATE);
    const guint32 line_bytes = 1U << level->line_bits;
    Fate fate = {0};
    for (guint64 line = access->address >> level->line_bits; line <= last_line_of(level, access); line++) {
        const CacheOutcome outcome = use_line(level, line, flags, &fate);
        if (outcome.evicted_dirty)
            write_out(level, outcome.evicted << level->line_bits, line_bytes);
    }
    if (fate.has_missed) {
        count_miss(level, access->type, fate);
        const bool overwrites_lines = is_write && ((access->address | access->bytes) & (line_bytes - 1)) == 0;
        if (allocates && !overwrites_lines)
            pass_on(level, access->address, access->bytes, stores ? ACCESS_READ : access->type);
    }
    if (stores && (is_through || (fate.has_missed && !allocates)))
        write_out(level, access->address, access->bytes);
}

CACHE_INLINE void serve(Level *level, const Access *access)
{
    level->accesses[access->type]++;
    if (level->policy == WRITE_AS_READ)
        serve_as_read(level, access);
    else
        serve_by_policy(level, access);
}

CACHE_INLINE void prefetch(const Cache *cache, guint64 line)
{
    if (cache->buckets) {
        __builtin_prefetch(cache_bucket(cache, line));
    } else if (cache->ways) {
        const size_t set = cache_set_of(cache, line);
        __builtin_prefetch(&cache->sets[set]);
        __builtin_prefetch(&cache->tags[set * cache->ways]);
        __builtin_prefetch(&cache->tags[(set + 1) * cache->ways - 1]);
    }
}

static void drain(Level *level)
{
    for (size_t i = 0; i < level->queued; i++) {
        if (i + PREFETCH_DISTANCE < level->queued) {
            const guint64 line = level->queue[i + PREFETCH_DISTANCE].address >> level->line_bits;
            prefetch(&level->cache, line);
            prefetch(&level->shadow, line);
        }
        serve(level, &level->queue[i]);
    }
    level->queued = 0;
}

void level_run_first(Level *data, Level *instruction, const Access *accesses, size_t count)
{
    for (const Access *access = accesses; access < accesses + count; access++) {
        if (access->type != ACCESS_FETCH) {
            serve(data, access);
        } else if (instruction) {
            instruction->accesses[ACCESS_FETCH]++;
            serve_as_read(instruction, access);
        }
    }
    for (Level *level = data->next; level; level = level->next)
        drain(level);
}
