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

/* Returns whether it hit, and if not the line that it put out. */
ORDERED_TARGET CACHE_INLINE bool ordered_use(const OrderedSets *sets, uint64_t line, uint64_t *evicted)
{
    const uint64_t set = _bzhi_u64(line, sets->set_bits);
    const uint32_t tag = (uint32_t)(line >> sets->set_bits) + 1;
    uint32_t *tags = sets->tags + set * sets->stride;
    if (tags[0] == tag)
        return true;
    __m256i *vectors = (__m256i *)tags;
    const bool is_wide = sets->stride > ORDERED_LANES;
    const __m256i sought = _mm256_set1_epi32((int)tag), rotation = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
    const __m256i low = vectors[0], high = vectors[is_wide];
    const unsigned match = _bzhi_u32(
        ordered_match(low, sought) | (is_wide ? ordered_match(high, sought) << ORDERED_LANES : 0), sets->ways);
    const __m256i rotated = _mm256_permutevar8x32_epi32(low, rotation);
    __m256i new_low = _mm256_blend_epi32(rotated, sought, 1);
    __m256i new_high = _mm256_blend_epi32(_mm256_permutevar8x32_epi32(high, rotation), rotated, 1);
    if (match) {
        /* The ways that are older than the one that hit stay where they are. */
        const __m256i way = _mm256_set1_epi32(__builtin_ctz(match));
        new_low = _mm256_blendv_epi8(new_low, low, _mm256_cmpgt_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), way));
        new_high = _mm256_blendv_epi8(new_high, high,
                                      _mm256_cmpgt_epi32(_mm256_setr_epi32(8, 9, 10, 11, 12, 13, 14, 15), way));
    } else {
        *evicted = ordered_line(sets, set, sets->ways - 1);
    }
    vectors[0] = new_low;
    if (is_wide)
        vectors[1] = new_high;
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
