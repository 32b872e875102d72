#include "runtime/cache_core.h"
#include "support/naive_cache.h"
#include "support/support.h"

static guint64 random_line(GRand *random)
{
    return ((guint64)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int_range(random, 2, 64);
}

/* Draws from a pool about twice the cache's size, with many repeats, so that hits at every depth and misses all occur.
 */
static void compare_with_naive(GRand *random, uint32_t sets, uint32_t ways)
{
    g_autofree void *memory = g_malloc0(cache_memory_bytes(sets, ways));
    const Cache cache = cache_make(sets, ways, memory);
    g_autoptr(NaiveCache) naive = naive_cache_new(sets, ways);
    const int pool_size = (int)(2 * sets * ways + 1);
    g_autofree guint64 *pool = g_new(guint64, (size_t)pool_size);
    for (int i = 0; i < pool_size; i++)
        pool[i] = i % 2 ? random_line(random) : (guint64)i / 2;

    guint64 line = 0;
    for (int step = 0; step < 2000 + 10 * pool_size; step++) {
        if (g_rand_int_range(random, 0, 5))
            line = pool[g_rand_int_range(random, 0, pool_size)];
        const bool dirties = g_rand_int_range(random, 0, 4) == 0, allocates = g_rand_int_range(random, 0, 8) != 0;
        const NaiveOutcome expected = naive_cache_access(naive, line, dirties, allocates);
        const CacheOutcome outcome =
            cache_access(&cache, line, (dirties ? CACHE_DIRTY : 0U) | (allocates ? 0U : CACHE_NO_ALLOCATE));
        assert_int_equal(outcome.is_hit, expected.is_hit);
        assert_int_equal(outcome.evicted, expected.has_evicted ? expected.evicted : CACHE_NO_LINE);
        assert_int_equal(outcome.evicted_dirty, expected.evicted_dirty);
        if (outcome.is_hit || allocates)
            assert_int_equal(cache_line_in(&cache, outcome.slot), line);
    }
}

static void every_geometry_behaves_like_the_naive_cache(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const uint32_t set_counts[] = {1, 2, 3, 7, 12, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(set_counts); i++)
        for (uint32_t ways = 1; ways <= 20; ways++)
            compare_with_naive(random, set_counts[i], ways);
    compare_with_naive(random, 1, 1000);
    compare_with_naive(random, 5, 128);
}

static void the_set_is_the_remainder(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 200; i++) {
        const uint32_t sets = 1 + (g_rand_int(random) >> g_rand_int_range(random, 12, 32));
        g_autofree void *memory = g_malloc(cache_memory_bytes(sets, 1));
        const Cache cache = cache_make(sets, 1, memory);
        for (int j = 0; j < 1000; j++) {
            const guint64 line = random_line(random), multiple = line - line % sets;
            assert_int_equal(cache_set_of(&cache, line), line % sets);
            assert_int_equal(cache_set_of(&cache, multiple), 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_geometry_behaves_like_the_naive_cache),
        cmocka_unit_test(the_set_is_the_remainder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
