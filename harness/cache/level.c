/* Nothing flows inwards, so each outer level works through a queue of what the one before passed on. That keeps one
 * level's state in the host's caches at a time, and tells it what to prefetch. */
#include "cache/level.h"

enum {
    HELD_LINES = 64,         /* to an entry of `held` */
    LARGE_ENTRIES = 1 << 16, /* smaller tables stay in the host's caches, where prefetching only costs */
    PREFETCH_DISTANCE = 12,
};

static void drain(Level *level);

CACHE_INLINE void pass_on(const Level *level, guint64 address, guint32 bytes, AccessType type)
{
    Level *next = level->next;
    if (!next)
        return;
    next->queue[next->queued++] = (MemoryAccess){address, bytes, type};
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
    guint64 *bits = line_map_at(&level->held, line / HELD_LINES);
    const guint64 bit = G_GUINT64_CONSTANT(1) << line % HELD_LINES;
    const bool is_new = !(*bits & bit);
    if (!(flags & CACHE_NO_ALLOCATE))
        *bits |= bit;
    return is_new;
}

/* What has become of an access, over the lines that it has used so far. */
typedef struct {
    bool has_missed, has_shadow_missed, is_cold;
} Fate;

CACHE_INLINE CacheOutcome use_line(Level *level, const Cache *cache, guint64 line, unsigned flags, bool tells_kinds,
                                   Fate *fate)
{
    const CacheOutcome outcome = cache_access(cache, line, flags);
    fate->has_missed |= !outcome.is_hit;
    if (!tells_kinds)
        return outcome;
    level->last_line = line;
    const Cache *shadow = &level->shadow;
    bool is_shadow_hit = outcome.is_hit;
    if (G_LIKELY(shadow->links && shadow->sets->last_tag != cache_tag(line)))
        is_shadow_hit = cache_search_list(shadow, 0, line, flags & CACHE_NO_ALLOCATE).is_hit;
    else if (shadow->ways)
        is_shadow_hit = cache_access(shadow, line, flags & CACHE_NO_ALLOCATE).is_hit;
    fate->has_shadow_missed |= !is_shadow_hit;
    if (!outcome.is_hit && !is_shadow_hit)
        fate->is_cold |= was_never_held(level, line, flags);
    return outcome;
}

CACHE_INLINE void count_miss(Level *level, AccessType type, Fate fate)
{
    level->misses[type][fate.is_cold ? MISS_COLD : fate.has_shadow_missed ? MISS_CAPACITY : MISS_CONFLICT]++;
}

/* Any access, under any policy. */
static void serve_in_full(Level *level, const MemoryAccess *access)
{
    const bool is_write = access->type == ACCESS_WRITE && level->policy != WRITE_AS_READ;
    const bool stores = is_write || (access->type == ACCESS_MODIFY && level->policy != WRITE_AS_READ);
    const bool is_through = level->policy == WRITE_THROUGH || level->policy == WRITE_THROUGH_NO_ALLOCATE;
    const bool allocates = !is_write || level->policy == WRITE_BACK || level->policy == WRITE_THROUGH;
    const unsigned flags = (stores && !is_through ? CACHE_DIRTY : 0U) | (allocates ? 0U : CACHE_NO_ALLOCATE);
    const guint32 line_bytes = 1U << level->line_bits;
    const guint64 last = (access->address + access->bytes - 1) >> level->line_bits;
    Fate fate = {0};
    for (guint64 line = access->address >> level->line_bits; line <= last; line++) {
        const CacheOutcome outcome = use_line(level, &level->cache, line, flags, level->tells_kinds, &fate);
        if (outcome.evicted_dirty)
            write_out(level, outcome.evicted << level->line_bits, line_bytes);
    }
    if (fate.has_missed) {
        count_miss(level, access->type, fate);
        const bool overwrites_lines = is_write && ((access->address | access->bytes) & (line_bytes - 1)) == 0;
        if (allocates && !overwrites_lines)
            pass_on(level, access->address, access->bytes,
                    stores || access->type == ACCESS_MODIFY ? ACCESS_READ : access->type);
    }
    if (stores && (is_through || (fate.has_missed && !allocates)))
        write_out(level, access->address, access->bytes);
}

/* What serve needs of a level, copied so that the compiler knows that no store changes it. */
typedef struct {
    Level *level;
    Cache cache;
    unsigned line_bits;
    guint64 offset_mask;
    guint64 quick_bytes; /* of a line; 0 if the policy rules out the quick path */
} View;

CACHE_INLINE View view_of(Level *level)
{
    const guint64 line_bytes = G_GUINT64_CONSTANT(1) << level->line_bits;
    return (View){level, level->cache, level->line_bits, line_bytes - 1,
                  level->policy == WRITE_AS_READ ? line_bytes : 0};
}

/* Has a quick path for the usual access: to one line, with nothing to write out. */
CACHE_INLINE void serve(const View *view, const MemoryAccess *access, bool tells_kinds)
{
    Level *level = view->level;
    const guint64 line = access->address >> view->line_bits;
    level->accesses[access->type]++;
    if (G_UNLIKELY((access->address & view->offset_mask) + access->bytes > view->quick_bytes)) {
        serve_in_full(level, access);
        return;
    }
    if (tells_kinds && line == level->last_line)
        return;
    Fate fate = {0};
    use_line(level, &view->cache, line, CACHE_READ, tells_kinds, &fate);
    if (fate.has_missed) {
        count_miss(level, access->type, fate);
        pass_on(level, access->address, access->bytes, access->type == ACCESS_MODIFY ? ACCESS_READ : access->type);
    }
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

static void prefetch_held(const Level *level, const MemoryAccess *accesses, size_t count)
{
    for (size_t i = 0; level->held.count >= LARGE_ENTRIES && i < count; i++)
        line_map_prefetch(&level->held, (accesses[i].address >> level->line_bits) / HELD_LINES);
}

static void drain(Level *level)
{
    const View view = view_of(level);
    const bool is_large = view.cache.set_count * view.cache.ways >= LARGE_ENTRIES;
    prefetch_held(level, level->queue, level->queued);
    for (size_t i = 0; i < level->queued; i++) {
        if (is_large && i + PREFETCH_DISTANCE < level->queued) {
            const guint64 line = level->queue[i + PREFETCH_DISTANCE].address >> level->line_bits;
            prefetch(&level->cache, line);
            prefetch(&level->shadow, line);
        }
        serve(&view, &level->queue[i], level->tells_kinds);
    }
    level->queued = 0;
}

CACHE_INLINE void serve_first(Level *data, Level *instruction, const MemoryAccess *accesses, size_t count,
                              bool tells_kinds)
{
    const View data_view = view_of(data), instruction_view = view_of(instruction);
    /* Most fetches lie within the line of the one before, and then change nothing but a count. */
    guint64 code_line = CACHE_NO_LINE, repeats = 0;
    for (const MemoryAccess *access = accesses; access < accesses + count; access++) {
        if (access->type != ACCESS_FETCH) {
            serve(&data_view, access, tells_kinds);
            continue;
        }
        const guint64 first = access->address >> instruction_view.line_bits;
        const guint64 last = (access->address + access->bytes - 1) >> instruction_view.line_bits;
        if (G_LIKELY(first == code_line && last == code_line)) {
            repeats++;
        } else if (instruction_view.cache.ways) {
            serve(&instruction_view, access, tells_kinds);
            code_line = last;
        }
    }
    if (instruction_view.cache.ways)
        instruction->accesses[ACCESS_FETCH] += repeats;
}

void level_run_first(Level *data, Level *instruction, const MemoryAccess *accesses, size_t count)
{
    prefetch_held(data, accesses, count);
    if (data->tells_kinds)
        serve_first(data, instruction, accesses, count, true);
    else
        serve_first(data, instruction, accesses, count, false);
    for (Level *level = data->next; level; level = level->next)
        drain(level);
}
