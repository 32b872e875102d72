/* LRU sets as 32-bit tags in order of age, which AVX2 searches and reorders in a third of the instructions that
 * cache_core.h needs. They keep no slots or dirty bits, and only suit some geometries. Private to bank.c. */
#pragma once

#include "runtime/cache_core.h"

enum { ORDERED_LANES = 8, ORDERED_MOST_WAYS = 2 * ORDERED_LANES };

typedef struct {
    uint32_t *tags; /* each set's, newest first: the line's high bits plus one, or 0 */
    unsigned set_bits, ways;
    unsigned stride; /* between sets: one vector or two */
} OrderedSets;

/* The line of a set's way, or CACHE_NO_LINE. */
CACHE_INLINE uint64_t ordered_line(const OrderedSets *sets, uint64_t set, unsigned way)
{
    const uint64_t tag = sets->tags[set * sets->stride + way];
    return tag ? (tag - 1) << sets->set_bits | set : CACHE_NO_LINE;
}

#if defined(__x86_64__)
#include <immintrin.h>

#define ORDERED_TARGET __attribute__((target("avx2,bmi,bmi2")))

static inline bool ordered_sets_can_run(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

ORDERED_TARGET CACHE_INLINE unsigned ordered_match(__m256i tags, __m256i sought)
{
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(tags, sought)));
}

/* All ones in the lanes of the ways after `way`, which stay where they are. */
ORDERED_TARGET CACHE_INLINE __m256 ordered_older(size_t way, size_t first_lane)
{
    _Alignas(64) static const int32_t step[2 * ORDERED_MOST_WAYS + ORDERED_LANES] = {
        [ORDERED_MOST_WAYS + ORDERED_LANES] = -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    return _mm256_castsi256_ps(
        _mm256_loadu_si256((const __m256i *)(step + ORDERED_MOST_WAYS + ORDERED_LANES - 1 + first_lane - way)));
}

ORDERED_TARGET CACHE_INLINE __m256i ordered_choose(__m256i moved, __m256i kept, __m256 is_kept)
{
    return _mm256_castps_si256(_mm256_blendv_ps(_mm256_castsi256_ps(moved), _mm256_castsi256_ps(kept), is_kept));
}

/* Returns whether it hit, and if not the line that it put out. The order changes for a miss as for a hit on the oldest
 * way, so there is no branch to mispredict. */
ORDERED_TARGET CACHE_INLINE bool ordered_use(const OrderedSets *sets, uint64_t line, uint64_t *evicted)
{
    const uint64_t set = _bzhi_u64(line, sets->set_bits);
    __m256i *vectors = (__m256i *)(sets->tags + set * sets->stride);
    const bool is_wide = sets->stride > ORDERED_LANES;
    const __m256i sought = _mm256_set1_epi32((int)((uint32_t)(line >> sets->set_bits) + 1));
    const __m256i rotation = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
    const __m256i low = vectors[0], high = vectors[is_wide], rotated = _mm256_permutevar8x32_epi32(low, rotation);
    const unsigned match = ordered_match(low, sought) | (is_wide ? ordered_match(high, sought) << ORDERED_LANES : 0);
    const size_t way = _tzcnt_u64(match | 1U << (sets->ways - 1));
    if (!match)
        *evicted = ordered_line(sets, set, sets->ways - 1);
    vectors[0] = ordered_choose(_mm256_blend_epi32(rotated, sought, 1), low, ordered_older(way, 0));
    if (is_wide)
        vectors[1] = ordered_choose(_mm256_blend_epi32(_mm256_permutevar8x32_epi32(high, rotation), rotated, 1), high,
                                    ordered_older(way, ORDERED_LANES));
    return match;
}
#else
#define ORDERED_TARGET

static inline bool ordered_sets_can_run(void)
{
    return false;
}

static inline bool ordered_use(const OrderedSets *sets, uint64_t line, uint64_t *evicted)
{
    (void)sets, (void)line, (void)evicted;
    __builtin_trap();
}
#endif
