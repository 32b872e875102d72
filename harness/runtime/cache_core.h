/* One cache with true LRU replacement: the core of every simulation in the project. It has any number of sets and ways,
 * calls no library, and keeps all its state in memory that the caller gives it. All zeroes is an empty cache, so
 * memset empties it, memcpy takes a snapshot, and a fresh mapping costs only the pages that are used.
 *
 *     const Cache cache = cache_make(sets, ways, calloc(1, cache_memory_bytes(sets, ways)));
 *     hits += cache_touch(&cache, address / line_bytes);
 *
 * It deals in line numbers, which must be below 2^62. A line's set is its number modulo the sets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "cachetrial runs on x86-64 and AArch64"
#endif

#define CACHE_INLINE static inline __attribute__((always_inline))
#define CACHE_MAX_LINES (UINT64_C(1) << 30) /* sets x ways */
#define CACHE_NO_LINE UINT64_MAX

/* Up to this many ways, one vector compare searches a set. Wider sets are lists, searched through a hash table. */
enum { CACHE_VECTOR_WAYS = 16 };

typedef uint8_t CacheBytes __attribute__((vector_size(CACHE_VECTOR_WAYS)));

typedef struct {
    CacheBytes prints; /* a byte's worth of each way's line, which rules out nearly all the wrong ways */
    uint64_t last_tag; /* of the line used last */
    union {
        uint64_t order; /* vector sets: the ways from newest to oldest, a nibble each, xor CACHE_FIRST_ORDER */
        struct {
            uint32_t newest, used; /* listed sets: a slot, and how many are in the list */
        };
    };
} CacheSet;

/* A slot's place in its set's circular list. `next`, like a bucket, is the next slot of the same hash plus one. */
typedef struct {
    uint32_t newer, older, next;
} CacheLink;

/* Never changes once made. A slot is set x ways + way; a line keeps its slot for as long as it stays. */
typedef struct {
    CacheSet *sets;
    uint64_t *tags; /* by slot: cache_tag of its line, less one if clean; 0 if empty */
    CacheLink *links;
    uint32_t *buckets;
    uint64_t reciprocal; /* 0 if the sets are a power of two */
    uint64_t way_mask;   /* the bits of cache_match that stand for ways */
    uint32_t set_count, ways, bucket_mask;
} Cache;

typedef enum {
    CACHE_READ = 0,
    CACHE_DIRTY = 1,       /* the line is dirty from now on */
    CACHE_NO_ALLOCATE = 2, /* a miss changes nothing */
} CacheFlag;

typedef struct {
    uint64_t evicted; /* or CACHE_NO_LINE */
    uint32_t slot;    /* where the line now is, unless it missed without allocating */
    bool is_hit;
    bool evicted_dirty;
} CacheOutcome;

#define CACHE_FIRST_ORDER UINT64_C(0xFEDCBA9876543210)
#define CACHE_NIBBLES UINT64_C(0x1111111111111111)
#define CACHE_GOLDEN UINT64_C(0x9E3779B97F4A7C15)

/* cache_match has a bit for each way whose print is the one sought, at 1 << (way x CACHE_MATCH_STEP). */
#if defined(__x86_64__)
enum { CACHE_MATCH_STEP = 1 };
CACHE_INLINE uint64_t cache_match(CacheBytes prints, CacheBytes sought)
{
    return (unsigned)_mm_movemask_epi8((__m128i)(prints == sought));
}
#else
enum { CACHE_MATCH_STEP = 4 };
CACHE_INLINE uint64_t cache_match(CacheBytes prints, CacheBytes sought)
{
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)(prints == sought), 4)), 0);
}
#endif

/* At most a quarter full, since each extra step along a chain is a mispredicted branch. */
static inline size_t cache_bucket_count(uint32_t sets, uint32_t ways)
{
    return ways > CACHE_VECTOR_WAYS ? (size_t)4 << (64 - __builtin_clzll((uint64_t)sets * ways - 1)) : 0;
}

static inline size_t cache_memory_bytes(uint32_t sets, uint32_t ways)
{
    const size_t slot_bytes = sizeof(uint64_t) + (ways > CACHE_VECTOR_WAYS ? sizeof(CacheLink) : 0);
    return sets * (sizeof(CacheSet) + ways * slot_bytes) + cache_bucket_count(sets, ways) * sizeof(uint32_t);
}

/* `memory` holds cache_memory_bytes of zeroes, aligned to 16 bytes. */
static inline Cache cache_make(uint32_t sets, uint32_t ways, void *memory)
{
    Cache cache = {.sets = (CacheSet *)memory, .set_count = sets, .ways = ways};
    cache.reciprocal = sets & (sets - 1) ? UINT64_MAX / sets : 0;
    cache.tags = (uint64_t *)(cache.sets + sets);
    if (ways > CACHE_VECTOR_WAYS) {
        cache.links = (CacheLink *)(cache.tags + (size_t)sets * ways);
        cache.buckets = (uint32_t *)(cache.links + (size_t)sets * ways);
        cache.bucket_mask = (uint32_t)(cache_bucket_count(sets, ways) - 1);
    } else {
        for (uint32_t way = 0; way < ways; way++)
            cache.way_mask |= UINT64_C(1) << (way * CACHE_MATCH_STEP);
    }
    return cache;
}

CACHE_INLINE uint32_t cache_set_of(const Cache *cache, uint64_t line)
{
    if (__builtin_expect(!cache->reciprocal, 1))
        return (uint32_t)line & (cache->set_count - 1);
    /* The quotient is exact or one short. */
    const uint64_t quotient = (uint64_t)(__extension__(unsigned __int128) line * cache->reciprocal >> 64);
    const uint64_t rest = line - quotient * cache->set_count;
    return (uint32_t)(rest < cache->set_count ? rest : rest - cache->set_count);
}

CACHE_INLINE uint64_t cache_tag(uint64_t line)
{
    return 2 * line + 3;
}

/* The line in a slot, or CACHE_NO_LINE. */
CACHE_INLINE uint64_t cache_line_in(const Cache *cache, uint32_t slot)
{
    return cache->tags[slot] / 2 - 1;
}

CACHE_INLINE CacheOutcome cache_hit(const Cache *cache, uint32_t slot, unsigned flags)
{
    if (flags & CACHE_DIRTY)
        cache->tags[slot] |= 1;
    return (CacheOutcome){.evicted = CACHE_NO_LINE, .slot = slot, .is_hit = true};
}

CACHE_INLINE CacheOutcome cache_replace(const Cache *cache, uint32_t slot, uint64_t line, unsigned flags)
{
    const CacheOutcome outcome = {
        .evicted = cache_line_in(cache, slot), .slot = slot, .evicted_dirty = cache->tags[slot] & 1};
    cache->tags[slot] = cache_tag(line) - 1 + (flags & CACHE_DIRTY);
    return outcome;
}

CACHE_INLINE CacheOutcome cache_search_vector(const Cache *cache, uint32_t index, uint64_t line, unsigned flags)
{
    CacheSet *set = &cache->sets[index];
    const uint32_t first = index * cache->ways;
    const uint64_t tag = cache_tag(line), order = set->order ^ CACHE_FIRST_ORDER;
    const CacheBytes print = (CacheBytes){0} + (uint8_t)(line * CACHE_GOLDEN >> 56);
    for (uint64_t match = cache_match(set->prints, print) & cache->way_mask; match; match &= match - 1) {
        const uint32_t way = (uint32_t)__builtin_ctzll(match) / CACHE_MATCH_STEP;
        if (__builtin_expect((cache->tags[first + way] | 1) != tag, 0))
            continue;
        /* The way's nibble is the lowest that this turns to zero. It goes to the front, and those before it move up. */
        const uint64_t others = order ^ way * CACHE_NIBBLES;
        const uint64_t zeroes = (others - CACHE_NIBBLES) & ~others & 8 * CACHE_NIBBLES;
        set->order ^= (order ^ (order << 4 | way)) & (zeroes ^ (zeroes - 1));
        set->last_tag = tag;
        return cache_hit(cache, first + way, flags);
    }
    if (flags & CACHE_NO_ALLOCATE)
        return (CacheOutcome){.evicted = CACHE_NO_LINE};
    const uint32_t way = order >> (4 * (cache->ways - 1)) & 15;
    set->order = (order << 4 | way) ^ CACHE_FIRST_ORDER;
    set->last_tag = tag;
    /* Storing the one byte would stall the next vector load of this set. */
    static const uint8_t one_lane[2 * CACHE_VECTOR_WAYS] = {[CACHE_VECTOR_WAYS] = 0xFF};
    CacheBytes lane;
    __builtin_memcpy(&lane, one_lane + CACHE_VECTOR_WAYS - way, sizeof lane);
    set->prints ^= (set->prints ^ print) & lane;
    return cache_replace(cache, first + way, line, flags);
}

/* Neighbouring lines get neighbouring buckets, so that a sweep through memory is one through the table too. */
CACHE_INLINE uint32_t *cache_bucket(const Cache *cache, uint64_t line)
{
    return &cache->buckets[(line + ((line >> 6) * CACHE_GOLDEN >> 32)) & cache->bucket_mask];
}

/* Links a slot in between the newest and the oldest. */
CACHE_INLINE void cache_link(CacheLink *links, uint32_t newest, uint32_t slot)
{
    const uint32_t oldest = links[newest].newer;
    links[slot].older = newest;
    links[slot].newer = oldest;
    links[newest].newer = links[oldest].older = slot;
}

/* An unused slot or else the oldest, out of the hash table and next after the newest in the circle. */
CACHE_INLINE uint32_t cache_vacate(const Cache *cache, uint32_t index)
{
    CacheSet *set = &cache->sets[index];
    CacheLink *links = cache->links;
    if (set->used < cache->ways) {
        const uint32_t slot = index * cache->ways + set->used;
        if (set->used++)
            cache_link(links, set->newest, slot);
        else
            links[slot].newer = links[slot].older = slot;
        return slot;
    }
    const uint32_t slot = links[set->newest].newer;
    uint32_t *entry = cache_bucket(cache, cache_line_in(cache, slot));
    while (*entry != slot + 1)
        entry = &links[*entry - 1].next;
    *entry = links[slot].next;
    return slot;
}

/* The line is not the newest of its set. */
CACHE_INLINE CacheOutcome cache_search_list(const Cache *cache, uint32_t index, uint64_t line, unsigned flags)
{
    CacheSet *set = &cache->sets[index];
    CacheLink *links = cache->links;
    uint32_t *bucket = cache_bucket(cache, line);
    for (uint32_t entry = *bucket; entry; entry = links[entry - 1].next) {
        const uint32_t slot = entry - 1;
        if ((cache->tags[slot] | 1) != cache_tag(line))
            continue;
        links[links[slot].older].newer = links[slot].newer;
        links[links[slot].newer].older = links[slot].older;
        cache_link(links, set->newest, slot);
        set->newest = slot;
        set->last_tag = cache_tag(line);
        return cache_hit(cache, slot, flags);
    }
    if (flags & CACHE_NO_ALLOCATE)
        return (CacheOutcome){.evicted = CACHE_NO_LINE};
    const uint32_t slot = cache_vacate(cache, index);
    links[slot].next = *bucket;
    *bucket = slot + 1;
    set->newest = slot;
    set->last_tag = cache_tag(line);
    return cache_replace(cache, slot, line, flags);
}

/* Out of line, to leave the registers to the vector search in callers' loops. */
static __attribute__((noinline, unused)) CacheOutcome cache_call_search_list(const Cache *cache, uint32_t index,
                                                                             uint64_t line, unsigned flags)
{
    return cache_search_list(cache, index, line, flags);
}

/* Uses a line, with CacheFlags. Whatever part of the outcome the caller ignores costs nothing. */
CACHE_INLINE CacheOutcome cache_access(const Cache *cache, uint64_t line, unsigned flags)
{
    const uint32_t index = cache_set_of(cache, line);
    const CacheSet *set = &cache->sets[index];
    const bool is_listed = __builtin_expect(cache->ways > CACHE_VECTOR_WAYS, 0);
    if (set->last_tag == cache_tag(line))
        return cache_hit(cache, is_listed ? set->newest : index * cache->ways + (uint32_t)(set->order & 15), flags);
    return is_listed ? cache_call_search_list(cache, index, line, flags)
                     : cache_search_vector(cache, index, line, flags);
}

/* Reads a line, and tells whether it hit. */
CACHE_INLINE bool cache_touch(const Cache *cache, uint64_t line)
{
    return cache_access(cache, line, CACHE_READ).is_hit;
}

/* Whether it holds a line, without using it. */
static inline bool cache_holds(const Cache *cache, uint64_t line)
{
    if (cache->ways > CACHE_VECTOR_WAYS) {
        for (uint32_t entry = *cache_bucket(cache, line); entry; entry = cache->links[entry - 1].next)
            if (cache_line_in(cache, entry - 1) == line)
                return true;
        return false;
    }
    const uint32_t first = cache_set_of(cache, line) * cache->ways;
    for (uint32_t way = 0; way < cache->ways; way++)
        if (cache_line_in(cache, first + way) == line)
            return true;
    return false;
}
