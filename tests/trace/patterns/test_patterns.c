/* Strides, distances and set histories against the definitions, worked out the slow way. */
#include "support/naive_cache.h"
#include "support/support.h"
#include "trace/patterns/outcomes.h"
#include "trace/patterns/patterns.h"
#include "trace/patterns/tally.h"

enum { LINE = 32, COUNT = 600 };

static RecordedWindow window_at(RecordedAccess *accesses, const guint64 *addresses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        accesses[i] = (RecordedAccess){addresses[i], (guint32)addresses[i], .bytes = 8};
    return (RecordedWindow){0, count, accesses};
}

static void assert_stride(const GArray *strides, guint index, guint64 start, gint64 distance, guint64 count)
{
    const Stride *stride = &g_array_index(strides, Stride, index);
    assert_int_equal(stride->start, start);
    assert_int_equal(stride->distance, distance);
    assert_int_equal(stride->count, count);
}

static void three_equally_spaced_addresses_start_a_run(G_GNUC_UNUSED void **state)
{
    static const guint64 addresses[] = {7, 100, 108, 116, 124, 900, 800, 700, 5, 6, 50, 50, 50, 1, 2};
    RecordedAccess accesses[G_N_ELEMENTS(addresses)];
    const RecordedWindow window = window_at(accesses, addresses, G_N_ELEMENTS(addresses));
    g_autoptr(GArray) strides = strides_find(&window, NULL);
    assert_int_equal(strides->len, 3);
    assert_stride(strides, 0, 100, 8, 4);
    assert_stride(strides, 1, 900, -100, 3);
    assert_stride(strides, 2, 50, 0, 3);
}

static void sites_variables_and_threads_have_runs_of_their_own(G_GNUC_UNUSED void **state)
{
    RecordedAccess accesses[40];
    for (unsigned i = 0; i < G_N_ELEMENTS(accesses); i++)
        accesses[i] = (RecordedAccess){(guint64)(i / 4) * (i % 4 + 1), .site = i % 4 == 1, .variable = i % 4 == 2,
                                       .thread = i % 4 == 3};
    g_autoptr(GArray) strides = strides_find(&(RecordedWindow){0, G_N_ELEMENTS(accesses), accesses}, NULL);
    assert_int_equal(strides->len, 4);
    for (guint s = 0; s < 4; s++)
        assert_stride(strides, s, 0, s + 1, 10);
}

static guint32 distance_by_definition(const RecordedAccess *accesses, size_t index, guint64 sets)
{
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    const guint64 line = accesses[index].address / LINE;
    for (size_t i = index; i-- > 0;) {
        const guint64 other = accesses[i].address / LINE;
        if (accesses[i].thread != accesses[index].thread)
            continue;
        if (other == line)
            return g_hash_table_size(others);
        if (other % sets == line % sets)
            g_hash_table_add(others, GSIZE_TO_POINTER(other + 1));
    }
    return OUTCOME_FIRST_USE;
}

/* Whether the access would hit if it were issued just before the one at `before`. */
static bool hits_before(const RecordedAccess *accesses, size_t index, size_t before, unsigned sets, unsigned ways)
{
    g_autoptr(NaiveCache) cache = naive_cache_new(sets, ways);
    for (size_t i = 0; i < before; i++)
        if (accesses[i].thread == accesses[index].thread)
            naive_cache_access(cache, accesses[i].address / LINE, false, true);
    return naive_cache_access(cache, accesses[index].address / LINE, false, true).is_hit;
}

static void outcomes_follow_their_definitions(G_GNUC_UNUSED void **state)
{
    static const unsigned shapes[][2] = {{1, 4}, {4, 1}, {3, 2}, {2, 20}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        const unsigned sets = shapes[s][0], ways = shapes[s][1];
        RecordedAccess accesses[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            accesses[i] = (RecordedAccess){g_rand_int(random) % (2 * sets * ways * LINE), .thread = i % 5 == 0};
        const CacheLevel cache = {(size_t)sets * ways * LINE, ways, LINE};
        g_autofree AccessOutcome *outcomes = outcomes_find(&(RecordedWindow){0, COUNT, accesses}, &cache);
        unsigned pushed = 0;
        for (size_t i = 0; i < COUNT; i++) {
            assert_int_equal(outcomes[i].reuse, distance_by_definition(accesses, i, 1));
            assert_int_equal(outcomes[i].set_reuse, distance_by_definition(accesses, i, sets));
            assert_int_equal(outcomes[i].is_miss, outcomes[i].set_reuse >= ways);
            assert_int_equal(outcomes[i].push_back > 0, outcomes[i].is_miss && outcomes[i].reuse != OUTCOME_FIRST_USE);
            if (outcomes[i].push_back == 0)
                continue;
            pushed++;
            assert_true(hits_before(accesses, i, i - outcomes[i].push_back, sets, ways));
            assert_false(hits_before(accesses, i, i - outcomes[i].push_back + 1, sets, ways));
        }
        assert_true(pushed > COUNT / 10);
    }
}

static void a_line_keeps_its_way(G_GNUC_UNUSED void **state)
{
    static const guint64 addresses[] = {0, 32, 64, 8, 128, 72};
    static const SetEvent expected[] = {
        {0, 0, SET_LOAD}, {2, 1, SET_LOAD}, {3, 0, SET_HIT}, {4, 1, SET_REPLACE}, {5, 0, SET_REPLACE}};
    RecordedAccess accesses[G_N_ELEMENTS(addresses)];
    const RecordedWindow window = window_at(accesses, addresses, G_N_ELEMENTS(addresses));
    g_autoptr(GArray) events = set_history(&window, &(CacheLevel){128, 2, LINE}, 0, 0, 99);
    assert_int_equal(events->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < events->len; i++) {
        assert_int_equal(g_array_index(events, SetEvent, i).index, expected[i].index);
        assert_int_equal(g_array_index(events, SetEvent, i).way, expected[i].way);
        assert_int_equal(g_array_index(events, SetEvent, i).operation, expected[i].operation);
    }
}

static void a_tally_keeps_a_common_value_among_many_rare_ones(G_GNUC_UNUSED void **state)
{
    Tally tally = {0};
    for (gint64 i = 1; i <= 1000; i++)
        tally_add(&tally, i % 4 ? i : -7, 1);
    guint64 weight = 0;
    assert_int_equal(tally_commonest(&tally, &weight), -7);
    assert_in_range(weight, 250 - 1000 / (TALLY_SLOTS + 1), 250);
}

/* Four columns of a 20 x 16 matrix of doubles, in a cache of 16 lines, with two far scalars used after each element. */
static void a_column_walk_shows_in_every_pattern(G_GNUC_UNUSED void **state)
{
    enum { ROWS = 20, COLUMNS = 4, PITCH = 128, LINES = 16 };
    RecordedAccess accesses[3 * ROWS * COLUMNS], *next = accesses;
    for (guint32 offset = 0; offset < 8 * COLUMNS; offset += 8)
        for (guint32 row = 0; row < ROWS; row++) {
            *next++ = (RecordedAccess){row * PITCH + offset, row * PITCH + offset, .bytes = 8};
            *next++ = (RecordedAccess){1 << 20, 0, 1, 1, .bytes = 8};
            *next++ = (RecordedAccess){2 << 20, 0, 2, 2, .bytes = 8};
        }
    ProfileVariable variables[] = {{.label = "m"}, {.label = "x"}, {.label = "y"}};
    ProfileSite sites[3] = {0};
    RecordedWindow window = {0, G_N_ELEMENTS(accesses), accesses};
    const CacheProfile profile = {.caches = {{{(size_t)LINES * LINE, LINES, LINE}}, .levels = 1},
                                  .variables = variables,
                                  .sites = sites,
                                  .variable_count = 3,
                                  .site_count = 3,
                                  .recording = {&window, .window_count = 1}};
    g_autoptr(Patterns) patterns = patterns_find(&profile);

    assert_int_equal(patterns->strides->len, 1);
    const StridePattern *stride = &g_array_index(patterns->strides, StridePattern, 0);
    assert_int_equal(stride->longest.distance, PITCH);
    assert_int_equal(stride->longest.count, ROWS);
    assert_int_equal(stride->runs, COLUMNS);
    assert_int_equal(stride->outer_distance, 8);
    assert_int_equal(stride->misses, ROWS * COLUMNS);

    assert_near(reuse_miss_ratio(&patterns->variables[0], 4), 1, 0);
    assert_near(reuse_miss_ratio(&patterns->variables[0], 5), 1.0 / (double)COLUMNS, 0);
    assert_int_equal(patterns->variables[1].set_reuse[2], ROWS * COLUMNS - 1);

    /* The matrix has 14 of the lines, so a line goes 14 rows after its use and is wanted 6 rows later. */
    assert_int_equal(patterns->push_backs->len, 1);
    assert_int_equal(g_array_index(patterns->push_backs, PushBack, 0).median, 3 * (ROWS - (LINES - 2)));

    const AddressGroup *group = &g_array_index(patterns->groups, AddressGroup, 0);
    assert_int_equal(group->member_count, 2);
    assert_int_equal(group->members[0].variable, 1);
    assert_int_equal(group->members[1].variable, 2);
    assert_true(group->occurrences >= ROWS * COLUMNS - 1);

    g_autoptr(Table) curve = pattern_table(patterns, &profile, PATTERN_MISS_RATIO);
    assert_near(table_number(curve, 5, "cache_bytes"), 32 * LINE, 0);
    assert_near(table_number(curve, 5, "miss_ratio"), (double)(ROWS + 2) / G_N_ELEMENTS(accesses), 1e-12);
}

static void neighbours_in_an_array_are_no_group(G_GNUC_UNUSED void **state)
{
    enum { LENGTH = 40, PASSES = 6 };
    RecordedAccess accesses[LENGTH * PASSES];
    for (guint32 i = 0; i < G_N_ELEMENTS(accesses); i++)
        accesses[i] = (RecordedAccess){24 + i % LENGTH * 8, i % LENGTH * 8, .bytes = 8};
    RecordedWindow window = {0, G_N_ELEMENTS(accesses), accesses};
    ProfileVariable row = {.label = "row"};
    const CacheProfile profile = {
        .caches = {.data = {{.bytes = (size_t)16 * LINE, .ways = 16, .line_bytes = LINE}}, .levels = 1},
        .variables = &row,
        .sites = &(ProfileSite){.bytes = 8},
        .variable_count = 1,
        .site_count = 1,
        .recording = {&window, .window_count = 1}};
    g_autoptr(Patterns) patterns = patterns_find(&profile);
    assert_int_equal(patterns->groups->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_equally_spaced_addresses_start_a_run),
        cmocka_unit_test(sites_variables_and_threads_have_runs_of_their_own),
        cmocka_unit_test(outcomes_follow_their_definitions),
        cmocka_unit_test(a_line_keeps_its_way),
        cmocka_unit_test(a_tally_keeps_a_common_value_among_many_rare_ones),
        cmocka_unit_test(a_column_walk_shows_in_every_pattern),
        cmocka_unit_test(neighbours_in_an_array_are_no_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
