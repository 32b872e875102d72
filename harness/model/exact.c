/* A block of iterations touches the same lines, but for a shift of each group of references, as any other of its shape
 * whose groups start at the same places within their lines. So its pattern is worked out once, keeping only the first
 * and the last touch of each line.
 *
 * If each last touch finds its line as the first left it, nothing was lost. Take a touch that was left out, and of the
 * lines of its set that are between their first and last touch at that moment, the one that began first. Whatever the
 * set saw since then has a touch in the pattern before that line's last, which hit; so it all fitted, and no touch that
 * was left out missed or changed a victim. If a last touch misses, or another group has used its line meanwhile, the
 * cache is put back and the block is run in smaller parts. */
#include "model/exact.h"

#include <string.h>

enum {
    BLOCK_REFERENCES = 8192, /* larger blocks shrink more, but their patterns take longer to make and fail more often */
    SMALLEST_BLOCK = 64,
    KEPT_STEPS = 1 << 20, /* in all patterns */
    LONGEST_PAUSE = 64,
};

typedef struct {
    long line; /* from the line of its group's first address in the block */
    unsigned group;
    bool is_last; /* of several touches */
} Step;

typedef struct {
    unsigned references, count;
    Step steps[];
} Pattern;

/* After a pattern has failed, a level's next blocks go without. */
typedef struct {
    unsigned left, length;
} Pause;

typedef struct {
    const Walk *walk;
    Probe probe;
    void *snapshot;
    unsigned *users;      /* by slot of the cache: the group that used it last in the pattern being played */
    GHashTable *patterns; /* by key */
    size_t kept_steps;
    GArray *key;     /* long: of the block at hand */
    long *lines;     /* likewise, by group */
    GArray *touches; /* Step */
    Pause pauses[MAX_LEVELS];
} Replay;

static guint key_hash(gconstpointer data)
{
    const long *key = data;
    uint64_t hash = 0;
    for (long k = 1; k < key[0]; k++)
        hash = hash * 33 + (uint64_t)key[k];
    return (guint)(hash * CACHE_GOLDEN >> 32);
}

static gboolean key_equal(gconstpointer left, gconstpointer right)
{
    const long length = *(const long *)left;
    return length == *(const long *)right && memcmp(left, right, (size_t)length * sizeof(long)) == 0;
}

static void record_row(Cursor *cursors, unsigned count, long trips, void *data)
{
    const Replay *replay = data;
    const unsigned recorded = replay->touches->len;
    g_array_set_size(replay->touches, recorded + count * (unsigned)trips);
    Step *touch = &g_array_index(replay->touches, Step, recorded);
    for (long trip = 0; trip < trips; trip++)
        for (const Cursor *cursor = cursors; cursor < cursors + count; cursor++) {
            const unsigned group = cursor->reference->group;
            const long line = (cursor->address + trip * cursor->stride) >> replay->probe.line_shift;
            *touch++ = (Step){line - replay->lines[group], group, false};
        }
}

static bool is_same_line(const Step *left, const Step *right)
{
    return left->line == right->line && left->group == right->group;
}

static Pattern *pattern_new(Replay *replay, const Span *block)
{
    g_array_set_size(replay->touches, 0);
    span_visit(replay->walk, block, record_row, replay);
    Step *touches = (Step *)(void *)replay->touches->data;
    const unsigned count = replay->touches->len, bits = g_bit_storage(count) + 1;
    g_autofree unsigned *latest = g_new0(unsigned, (size_t)1 << bits); /* a hash table of touches, plus one */
    g_autofree bool *is_dropped = g_new0(bool, count);
    unsigned kept = count;
    for (unsigned t = 0; t < count; t++) {
        size_t slot = ((uint64_t)touches[t].line + ((uint64_t)touches[t].group << 40)) * CACHE_GOLDEN >> (64 - bits);
        while (latest[slot] && !is_same_line(&touches[latest[slot] - 1], &touches[t]))
            slot = (slot + 1) & (((size_t)1 << bits) - 1);
        touches[t].is_last = latest[slot];
        if (latest[slot] && touches[latest[slot] - 1].is_last) {
            is_dropped[latest[slot] - 1] = true;
            kept--;
        }
        latest[slot] = t + 1;
    }
    Pattern *pattern = g_malloc(sizeof *pattern + kept * sizeof(Step));
    *pattern = (Pattern){.references = count};
    for (unsigned t = 0; t < count; t++)
        if (!is_dropped[t])
            pattern->steps[pattern->count++] = touches[t];
    return pattern;
}

/* A key holds its own length, the level, the box's lengths, each group's place in its line, and how the domains cut the
 * box. NULL if the block has none. */
static const long *key_of(const Replay *replay, const Span *block)
{
    const AddressMap *map = replay->walk->map;
    long *const start = &g_array_index(g_array_set_size(replay->key, 2 + map->counters + map->count), long, 0);
    long *key = start + 1;
    *key++ = block->level;
    for (unsigned c = 0; c < map->counters; c++)
        *key++ = block->box.high[c] - block->box.low[c];
    for (unsigned r = 0; r < map->count; r++)
        if (map->references[r].group == r) {
            const long address = reference_address(&map->references[r], block->box.low, map->counters);
            replay->lines[r] = address >> map->line_shift;
            *key++ = address & ((1L << map->line_shift) - 1);
        }
    g_array_set_size(replay->key, (unsigned)(key - start));
    for (unsigned d = 0; !block->is_solid && d < map->domains->len; d++)
        if (!domain_describe_part(g_ptr_array_index(map->domains, d), &block->box, replay->key))
            return NULL;
    g_array_index(replay->key, long, 0) = replay->key->len;
    return &g_array_index(replay->key, long, 0);
}

/* NULL for a block that comes for the first time, and may never come again. */
static const Pattern *pattern_of(Replay *replay, const Span *block)
{
    const long *key = key_of(replay, block);
    Pattern *pattern = key ? g_hash_table_lookup(replay->patterns, key) : NULL;
    if (pattern || !key || replay->kept_steps >= KEPT_STEPS)
        return pattern;
    if (g_hash_table_contains(replay->patterns, key))
        pattern = pattern_new(replay, block);
    replay->kept_steps += pattern ? pattern->count : (size_t)key[0];
    g_hash_table_insert(replay->patterns, g_memdup2(key, (size_t)key[0] * sizeof(long)), pattern);
    return pattern;
}

static bool play(Replay *replay, const Pattern *pattern)
{
    const Cache cache = replay->probe.cache;
    const long *lines = replay->lines;
    unsigned *users = replay->users;
    memcpy(replay->snapshot, cache.sets, replay->probe.bytes);
    uint64_t misses = 0;
    for (const Step *step = pattern->steps, *end = step + pattern->count; step < end; step++) {
        const CacheOutcome outcome = cache_access(&cache, (uint64_t)(lines[step->group] + step->line), CACHE_READ);
        if (step->is_last && (!outcome.is_hit || users[outcome.slot] != step->group)) {
            memcpy(cache.sets, replay->snapshot, replay->probe.bytes);
            return false;
        }
        users[outcome.slot] = step->group;
        misses += !outcome.is_hit;
    }
    replay->probe.counts.references += pattern->references;
    replay->probe.counts.misses += misses;
    return true;
}

static bool try_block(Replay *replay, const Span *block, double references)
{
    Pause *pause = &replay->pauses[block->level];
    /* A snapshot copies about this many bytes in the time of one reference. */
    if (references < (double)SMALLEST_BLOCK || references * 128 < (double)replay->probe.bytes)
        return false;
    if (pause->left > 0) {
        pause->left--;
        return false;
    }
    const Pattern *pattern = pattern_of(replay, block);
    if (!pattern)
        return false;
    if (!play(replay, pattern)) {
        pause->left = pause->length / 4;
        pause->length = MIN(pause->length + 1, 4 * LONGEST_PAUSE);
        return false;
    }
    pause->length /= 2;
    return true;
}

static void run_span(Replay *replay, const Span *span);

static void run_iterations(Replay *replay, const Span *span)
{
    if (span->level + 1 == replay->walk->count) {
        probe_run(&replay->probe, replay->walk, span);
        return;
    }
    Span inner;
    for (long iteration = 0, trips = span_trips(replay->walk, span); iteration < trips; iteration++)
        if (span_enter(replay->walk, span, iteration, &inner))
            run_span(replay, &inner);
}

static void run_span(Replay *replay, const Span *span)
{
    const Walk *walk = replay->walk;
    const long trips = span_trips(walk, span);
    const double references = span_volume(walk, span) * walk->map->count;
    const double fitting = (double)BLOCK_REFERENCES / references * (double)trips;
    if (MIN(fitting, (double)trips) < 2) {
        run_iterations(replay, span);
        return;
    }
    /* Blocks of a power of two iterations start at few places within a line. */
    const long length = fitting >= (double)trips ? trips : 1L << (g_bit_storage((gulong)fitting) - 1);
    for (long begin = 0; begin < trips; begin += length) {
        const Span block = span_part(walk, span, begin, MIN(begin + length, trips));
        if (!try_block(replay, &block, span_volume(walk, &block) * walk->map->count))
            run_iterations(replay, &block);
    }
}

ProbeCounts exact_counts(const Walk *walk, unsigned sets, unsigned ways)
{
    const AddressMap *map = walk->map;
    g_auto(Probe) probe = probe_new(map, sets, ways);
    g_autofree void *snapshot = g_malloc(probe.bytes);
    g_autofree unsigned *users = g_new(unsigned, (size_t)sets *ways);
    g_autoptr(GHashTable) patterns = g_hash_table_new_full(key_hash, key_equal, g_free, g_free);
    g_autoptr(GArray) key = g_array_new(false, false, sizeof(long));
    g_autofree long *lines = g_new(long, map->count);
    g_autoptr(GArray) touches = g_array_new(false, false, sizeof(Step));
    Replay replay = {walk, probe, snapshot, users, patterns, .key = key, .lines = lines, .touches = touches};
    Span root;
    if (span_root(walk, &root))
        run_span(&replay, &root);
    return replay.probe.counts;
}
