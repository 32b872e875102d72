#include "cache/cores.h"
#include "cache/hierarchy.h"
#include "cache/shadow.h"
#include "support/support.h"

enum { LINE = 64 };

static Cores *cores_of(const char *caches, CoherenceProtocol protocol, unsigned accounts)
{
    CoresSettings settings = {.private_levels = 1, .protocol = protocol, .tells_kinds = true};
    assert_true(caches_parse(caches, &settings.caches, NULL));
    Cores *cores = cores_new(&settings, NULL);
    for (unsigned i = 0; i < accounts; i++)
        assert_int_equal(cores_open_account(cores, i), i);
    return cores;
}

static void run_one(Cores *cores, Touch touch)
{
    size_t room;
    *cores_room(cores, &room) = touch;
    cores_run(cores, 1);
}

static void one_core_counts_as_the_hierarchy_does(G_GNUC_UNUSED void **state)
{
    static const char *const geometries[] = {"32K:8:64,128K:16:64", "48K:12:64,64K:4:128,8M:16:64", "1K:2:32,6K:4:64",
                                             "4K:1:64,16K:full:64", "256:2:4,20K:20:64"};
    enum { ACCESSES = 60000 };
    for (size_t g = 0; g < 2 * G_N_ELEMENTS(geometries); g++) {
        HierarchySettings settings = {.tells_kinds = true};
        assert_true(caches_parse(geometries[g / 2], &settings.caches, NULL));
        g_autoptr(Hierarchy) hierarchy = hierarchy_new(&settings, NULL);
        g_autoptr(Cores) cores = cores_of(geometries[g / 2], COHERENCE_MESI, 1);
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)g);
        for (unsigned i = 0; i < ACCESSES; i++) {
            const guint64 far = (guint64)g_rand_int_range(random, 0, 3) << 42;
            const guint64 address = far + g_rand_int(random) % (1U << g_rand_int_range(random, 6, 19));
            const Touch touch = {address, 0, 1U << g_rand_int_range(random, 0, 7)};
            hierarchy_run(hierarchy, &(MemoryAccess){touch.address, touch.bytes, ACCESS_READ}, 1);
            if (g % 2 && i > ACCESSES / 2)
                cores_share(cores, 0, touch, i % 3 == 0, 0);
            else
                run_one(cores, touch);
        }
        MissCounts ours[MAX_CACHE_LEVELS];
        cores_counts(cores, 0, ACCESSES, ours);
        assert_true(ours[0].capacity > 0 && ours[0].conflict > 0);
        for (unsigned level = 0; level < settings.caches.levels; level++) {
            const LevelCounts theirs = hierarchy_data_counts(hierarchy, level);
            const MissCounts expected = {theirs.accesses, theirs.misses,   theirs.cold,
                                         theirs.capacity, theirs.conflict, 0};
            assert_memory_equal(&ours[level], &expected, sizeof expected);
        }
    }
}

static void the_shadow_outlasts_its_stamps(G_GNUC_UNUSED void **state)
{
    enum { LINES = 8 };
    Shadow shadow = shadow_make(LINES, 100);
    shadow.base = G_MAXUINT32 - 2 * shadow.end;
    for (unsigned step = 0; step < 4 * shadow.end; step++) {
        /* Line 0 comes back at once, and each of the others only after too many. */
        const ShadowOutcome outcome =
            shadow_use_one(&shadow, shadow_history(&shadow, step % 2 ? 1 + step / 2 % LINES : 0));
        if (step >= 2 * LINES)
            assert_int_equal(outcome, step % 2 ? SHADOW_MISSED : SHADOW_HIT);
    }
    assert_true(shadow.base < 4 * shadow.end);
    shadow_clear(&shadow);
}

static void a_miss_is_laid_at_the_door_of_who_put_the_line_out(G_GNUC_UNUSED void **state)
{
    /* 0 and 1 share a set of a direct-mapped cache, and 2 has another to itself. */
    g_autoptr(Cores) cores = cores_of("256:1:64", COHERENCE_MESI, 3);
    for (unsigned round = 0; round < 10; round++) {
        run_one(cores, (Touch){0, 0, 8});
        run_one(cores, (Touch){LINE, 2, 8});
        run_one(cores, (Touch){4 * LINE, 1, 8});
    }
    g_autoptr(GArray) evictions = cores_evictions(cores);
    assert_int_equal(evictions->len, 2);
    for (unsigned i = 0; i < evictions->len; i++) {
        const Eviction *eviction = &g_array_index(evictions, Eviction, i);
        assert_int_equal(eviction->evictor + eviction->victim, 1);
        assert_int_equal(eviction->misses, 9);
        assert_int_equal(eviction->conflicts, 9);
    }
}

/* A script is of steps such as "1w8": core 1 writes the word at byte 8. Each core has the account of its number. */
static Cores *play(CoherenceProtocol protocol, const char *script)
{
    Cores *cores = cores_of("128:2:64,4K:4:64", protocol, 3);
    g_auto(GStrv) steps = g_strsplit(script, " ", -1);
    for (GStrv step = steps; *step; step++) {
        const unsigned core = (unsigned)(**step - '0');
        const guint64 address = g_ascii_strtoull(*step + 2, NULL, 10);
        cores_share(cores, core, (Touch){address, core, 8}, (*step)[1] == 'w', address);
    }
    return cores;
}

static void protocols_differ_in_traffic_as_their_diagrams_say(G_GNUC_UNUSED void **state)
{
    static const CoherenceTraffic expected[] = {
        [COHERENCE_MSI] = {.invalidations = 2, .upgrades = 2, .transfers = 2, .write_backs = 2},
        [COHERENCE_MESI] = {.invalidations = 2, .upgrades = 1, .transfers = 2, .write_backs = 2},
        [COHERENCE_MOESI] = {.invalidations = 2, .upgrades = 1, .transfers = 3, .write_backs = 0},
    };
    for (CoherenceProtocol protocol = COHERENCE_MESI; protocol <= COHERENCE_MOESI; protocol++) {
        g_autoptr(Cores) cores = play(protocol, "0r0 0w0 1r0 2r0 1w0 0r0");
        const CoherenceTraffic traffic = cores_traffic(cores);
        assert_memory_equal(&traffic, &expected[protocol], sizeof traffic);
    }
}

static void sharing_is_true_only_if_a_written_word_is_used(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *script;
        guint64 true_misses, false_misses;
    } cases[] = {
        {"0r0 1w8 0r0", 0, 1},
        {"0r0 1w0 0r0", 1, 0},
        {"0r0 1w8 0r0 0r8", 1, 0},         /* used later, on the same copy */
        {"0r0 1w8 1w16 0r16", 1, 0},       /* written while it was already invalid */
        {"0r0 1w8 0r0 1w8 0r0 0r8", 1, 1}, /* only the second copy was needed */
        {"0r0 1r0 0r0 1r8", 0, 0},
        {"0r0 1w8 0r64 0r128 0r0", 0, 0}, /* it would have been evicted anyway */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Cores) cores = play(COHERENCE_MESI, cases[i].script);
        const GArray *sharings = cores_sharings(cores);
        const Sharing sharing = sharings->len ? g_array_index(sharings, Sharing, 0) : (Sharing){0};
        MissCounts levels[2];
        cores_counts(cores, 0, 0, levels);
        assert_int_equal(sharing.true_misses, cases[i].true_misses);
        assert_int_equal(sharing.false_misses, cases[i].false_misses);
        assert_int_equal(levels[0].coherence, cases[i].true_misses + cases[i].false_misses);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_core_counts_as_the_hierarchy_does),
        cmocka_unit_test(the_shadow_outlasts_its_stamps),
        cmocka_unit_test(a_miss_is_laid_at_the_door_of_who_put_the_line_out),
        cmocka_unit_test(protocols_differ_in_traffic_as_their_diagrams_say),
        cmocka_unit_test(sharing_is_true_only_if_a_written_word_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
