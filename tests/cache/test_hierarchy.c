#include "cache/hierarchy.h"
#include "support/naive_cache.h"
#include "support/support.h"

enum { ADDRESS_SPACE = 1 << 14 };

/* Takes one access at a time all the way down, with no queues and no quick paths. */
typedef struct NaiveLevel NaiveLevel;
struct NaiveLevel {
    NaiveCache *cache, *shadow;
    bool was_held[2 * ADDRESS_SPACE];
    unsigned line_bytes;
    WritePolicy policy;
    LevelCounts data, fetches;
    NaiveLevel *next;
};

static void naive_open(NaiveLevel *level, const CacheLevel *shape, WritePolicy policy, NaiveLevel *next)
{
    const unsigned lines = (unsigned)shape->bytes / shape->line_bytes;
    level->cache = naive_cache_new(lines / shape->ways, shape->ways);
    level->shadow = naive_cache_new(1, lines);
    level->line_bytes = shape->line_bytes;
    level->policy = policy;
    level->next = next;
}

static void naive_serve(NaiveLevel *level, MemoryAccess access)
{
    if (!level)
        return;
    const WritePolicy policy = level->policy;
    const bool is_write = access.type == ACCESS_WRITE, stores = is_write || access.type == ACCESS_MODIFY;
    const bool dirties = stores && (policy == WRITE_BACK || policy == WRITE_BACK_NO_ALLOCATE);
    const bool allocates = !(is_write && (policy == WRITE_BACK_NO_ALLOCATE || policy == WRITE_THROUGH_NO_ALLOCATE));
    const unsigned size = level->line_bytes;
    bool is_miss = false, is_shadow_miss = false, is_cold = false;
    for (guint64 line = access.address / size; line * size < access.address + access.bytes; line++) {
        const NaiveOutcome outcome = naive_cache_access(level->cache, line, dirties, allocates);
        is_miss |= !outcome.is_hit;
        is_shadow_miss |= !naive_cache_access(level->shadow, line, false, allocates).is_hit;
        is_cold |= !level->was_held[line];
        level->was_held[line] |= allocates;
        if (outcome.evicted_dirty) {
            level->data.writes_out++;
            naive_serve(level->next, (MemoryAccess){outcome.evicted * size, size, ACCESS_WRITE});
        }
    }
    LevelCounts *counts = access.type == ACCESS_FETCH ? &level->fetches : &level->data;
    counts->accesses++;
    counts->writes += is_write;
    counts->misses += is_miss;
    counts->write_misses += is_miss && is_write;
    *(is_cold ? &counts->cold : is_shadow_miss ? &counts->capacity : &counts->conflict) += is_miss;

    const bool is_whole = access.address % size == 0 && access.bytes % size == 0;
    if (is_miss && (access.type == ACCESS_FETCH || (is_write && policy == WRITE_AS_READ)))
        naive_serve(level->next, access);
    else if (is_miss && allocates && !(is_write && is_whole))
        naive_serve(level->next, (MemoryAccess){access.address, access.bytes, ACCESS_READ});
    if ((stores && (policy == WRITE_THROUGH || policy == WRITE_THROUGH_NO_ALLOCATE)) || (is_miss && !allocates)) {
        level->data.writes_out++;
        naive_serve(level->next, (MemoryAccess){access.address, access.bytes, ACCESS_WRITE});
    }
}

static CacheLevel random_shape(GRand *random)
{
    CacheLevel shape = {.ways = (unsigned)g_rand_int_range(random, 1, g_rand_boolean(random) ? 5 : 25),
                        .line_bytes = 4U << g_rand_int_range(random, 0, 5)};
    shape.bytes = (size_t)g_rand_int_range(random, 1, 10) * shape.ways * shape.line_bytes;
    return shape;
}

/* Steps, jumps and returns to a few hot places, with sizes that often span lines. */
static MemoryAccess random_access(GRand *random, guint64 previous)
{
    const int choice = g_rand_int_range(random, 0, 3);
    const guint64 address = choice == 0   ? previous + (guint64)g_rand_int_range(random, 0, 9)
                            : choice == 1 ? 96 * (guint64)g_rand_int_range(random, 0, 12)
                                          : (guint64)g_rand_int_range(random, 0, ADDRESS_SPACE);
    return (MemoryAccess){address % ADDRESS_SPACE, 1U << g_rand_int_range(random, 0, 7),
                          (AccessType)g_rand_int_range(random, 0, ACCESS_TYPES)};
}

static void assert_counts(LevelCounts counts, LevelCounts expected, bool tells_kinds)
{
    if (!tells_kinds)
        expected.cold = expected.capacity = expected.conflict = 0;
    assert_memory_equal(&counts, &expected, sizeof counts);
}

static void compare_with_naive(GRand *random)
{
    const unsigned levels = (unsigned)g_rand_int_range(random, 1, 7);
    HierarchySettings settings = {.caches = {.levels = levels, .instruction = random_shape(random)},
                                  .tells_kinds = g_rand_int_range(random, 0, 4)};
    g_autofree NaiveLevel *naive = g_new0(NaiveLevel, levels + 1);
    for (unsigned i = 0; i < levels; i++) {
        settings.caches.data[i] = random_shape(random);
        settings.policies[i] = g_rand_boolean(random) ? WRITE_AS_READ : (WritePolicy)g_rand_int_range(random, 1, 5);
        naive_open(&naive[i], &settings.caches.data[i], settings.policies[i], i + 1 < levels ? &naive[i + 1] : NULL);
    }
    NaiveLevel *instruction = &naive[levels];
    naive_open(instruction, &settings.caches.instruction, WRITE_AS_READ, naive[0].next);
    g_autoptr(Hierarchy) hierarchy = hierarchy_new(&settings, NULL);

    MemoryAccess batch[4000] = {0};
    for (int round = 0; round < 3; round++) {
        const size_t count = (size_t)g_rand_int_range(random, 0, G_N_ELEMENTS(batch));
        for (size_t i = 0; i < count; i++) {
            batch[i] = random_access(random, i ? batch[i - 1].address : 0);
            naive_serve(batch[i].type == ACCESS_FETCH ? instruction : naive, batch[i]);
        }
        hierarchy_run(hierarchy, batch, count);
    }
    for (unsigned i = 0; i < levels; i++) {
        assert_counts(hierarchy_data_counts(hierarchy, i), naive[i].data, settings.tells_kinds);
        assert_counts(hierarchy_fetch_counts(hierarchy, i), (i ? &naive[i] : instruction)->fetches,
                      settings.tells_kinds);
    }
    for (unsigned i = 0; i <= levels; i++) {
        naive_cache_free(naive[i].cache);
        naive_cache_free(naive[i].shadow);
    }
}

static void random_hierarchies_count_like_the_naive_one(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++)
        compare_with_naive(random);
}

/* Each letter is a line: lower case reads it, and upper case writes a part of it. */
static LevelCounts counts_after(const char *caches, const char *policies, const char *letters, unsigned level)
{
    HierarchySettings settings = {.tells_kinds = true};
    assert_true(caches_parse(caches, &settings.caches, NULL) && hierarchy_parse_policies(policies, &settings, NULL));
    g_autoptr(Hierarchy) hierarchy = hierarchy_new(&settings, NULL);
    for (; *letters; letters++) {
        const MemoryAccess access = {64 * (guint64)(g_ascii_tolower(*letters) - 'a'), 8,
                                     g_ascii_isupper(*letters) ? ACCESS_WRITE : ACCESS_READ};
        hierarchy_run(hierarchy, &access, 1);
    }
    return hierarchy_data_counts(hierarchy, level);
}

static void misses_have_the_kinds_worked_out_by_hand(G_GNUC_UNUSED void **state)
{
    assert_counts(counts_after("128:1:64", "as-read", "acac", 0),
                  (LevelCounts){.accesses = 4, .misses = 4, .cold = 2, .conflict = 2}, true);
    assert_counts(counts_after("128:1:64", "as-read", "abcdab", 0),
                  (LevelCounts){.accesses = 6, .misses = 6, .cold = 4, .capacity = 2}, true);
    assert_counts(counts_after("128:full:64", "as-read", "acacbab", 0),
                  (LevelCounts){.accesses = 7, .misses = 4, .cold = 3, .capacity = 1}, true);
}

static void each_policy_passes_on_the_traffic_worked_out_by_hand(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *policy;
        guint64 misses, next_accesses, next_writes;
    } cases[] = {{"as-read", 3, 3, 1},
                 {"back", 3, 5, 2},
                 {"through", 3, 6, 3},
                 {"back-no-allocate", 4, 5, 3},
                 {"Through-No-Allocate", 4, 5, 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const LevelCounts next = counts_after("64:1:64,1K:2:64", cases[i].policy, "AAbBa", 1);
        assert_int_equal(counts_after("64:1:64,1K:2:64", cases[i].policy, "AAbBa", 0).misses, cases[i].misses);
        assert_int_equal(next.accesses, cases[i].next_accesses);
        assert_int_equal(next.writes, cases[i].next_writes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_hierarchies_count_like_the_naive_one),
        cmocka_unit_test(misses_have_the_kinds_worked_out_by_hand),
        cmocka_unit_test(each_policy_passes_on_the_traffic_worked_out_by_hand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
