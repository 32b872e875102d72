/* Programs with one planted fault each, which -DCURED mends as the advice says, and programs with none. */
#include "advice/advice.h"
#include "advice/sample.h"
#include "support/support.h"
#include "trace/profiler.h"

#include <math.h>

#define USUAL "32K:8:64,512K:8:64"
#ifdef __x86_64__
#define VECTORS "-O3 -mavx2"
#else
#define VECTORS "-O3"
#endif

typedef struct {
    const char *file, *flags, *cache;
    const char *cause; /* NULL for a clean program, whose argument is then `variable` */
    const char *variable, *remedy;
    Cure cure;
    const char *cc;
    CacheProfile *faulty;
} Plant;

static Plant plants[] = {
    {"conflict.c", "-O2", USUAL, "conflict", "channels", "by 64 bytes, from 4096 to 4112 elements",
     .cure = CURE_PAD_ROWS},
    {"rivals.c", "-O1", "16K:2:64", "conflict", NULL, "`velocity` by 64 bytes and `force` by 128",
     .cure = CURE_PAD_ARRAYS},
    {"capacity.c", "-O2", USUAL, "capacity", "field", "2048 elements", .cure = CURE_TILE},
    {"order.c", "-O2", USUAL, "loop order", "grid", "interchange", .cure = CURE_INTERCHANGE},
    {"order.c", "-O0", USUAL, "loop order", "grid", "interchange", .cure = CURE_INTERCHANGE},
    {"planes.c", "-O1", USUAL, "loop order", "cube", "interchange", .cure = CURE_INTERCHANGE},
    {"transpose.c", "-O2", USUAL, "capacity", "from", "take 64 of its iterations", .cure = CURE_TILE},
    {"structures.c", "-O2", USUAL, "array of structures", "particles", "split `mass` off", .cure = CURE_SPLIT},
    {"bodies.c", VECTORS, USUAL, "array of structures", "bodies", "split `x` and `speed` off", .cure = CURE_SPLIT},
    {"bodies.c", "-O2", USUAL, "array of structures", "bodies", "split `x` and `speed` off", .cure = CURE_SPLIT,
     .cc = "clang-19"},
    {"nodes.cpp", "-O1", USUAL, "array of structures", "prices", "contiguous container", .cure = CURE_SPLIT},
    {"list.c", "-O2", USUAL, "array of structures", NULL, "split `next` and `key` off", .cure = CURE_SPLIT},
    {"scattered.c", "-O2", USUAL, "separate arrays", NULL, "of 12 bytes", .cure = CURE_GROUP},
    {"gather.c", "-O1", USUAL, "latency", "table", "iterations ahead", .cure = CURE_PREFETCH},
    {"sharing.c", "-O2 -pthread", USUAL, "false sharing", "counters", "multiple of 64 bytes", .cure = CURE_SEPARATE},
    {"sharing.c", "-O2 -pthread -DONE_COUNTER", USUAL, "true sharing", "counters", "private copy",
     .cure = CURE_PRIVATISE},
    {"clean.c", "-O2", USUAL, .variable = "stream"},
    {"clean.c", "-O2", USUAL, .variable = "repeat"},
    {"clean.c", "-O2", USUAL, .variable = "multiply"},
    {"clean.c", VECTORS, USUAL, .variable = "vectors", .cc = "clang-19"},
};

static CacheProfile *profile_of(const Plant *plant, const char *more_flags)
{
    g_autofree char *folder = project_path("tests/advice/programs"),
                    *flags = g_strconcat(plant->flags, more_flags, NULL);
    const ProgramRequest source = {(const char *[]){plant->file, NULL}, .cc = plant->cc, .cflags = flags,
                                   .arguments = plant->cause ? NULL : plant->variable, .directory = folder};
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = program_load(&source, &error);
    assert_no_error(error);
    ProfileRequest request = {program, .recording = RECORDING_USUAL};
    assert_true(caches_parse(plant->cache, &request.caches, NULL));
    CacheProfile *profile = profiler_run(&request, &error);
    assert_no_error(error);
    assert_true(process_succeeded(&profile->run));
    return profile;
}

static int profile_plants(G_GNUC_UNUSED void **state)
{
    for (Plant *plant = plants; plant < plants + G_N_ELEMENTS(plants); plant++)
        plant->faulty = profile_of(plant, "");
    return 0;
}

static int free_plants(G_GNUC_UNUSED void **state)
{
    for (Plant *plant = plants; plant < plants + G_N_ELEMENTS(plants); plant++)
        cache_profile_free(plant->faulty);
    return 0;
}

static void the_first_advice_names_the_variable_and_the_cause(G_GNUC_UNUSED void **state)
{
    for (const Plant *plant = plants; plant->cause; plant++) {
        g_autoptr(GArray) advice = advice_give(plant->faulty);
        g_autofree char *summary =
            advice->len ? advice_summary(&g_array_index(advice, Advice, 0)) : g_strdup(plant->file);
        assert_contains(summary, plant->remedy);
        assert_true(g_str_has_prefix(summary, plant->cause));
        const Advice *first = &g_array_index(advice, Advice, 0);
        assert_int_equal(first->cure, plant->cure);
        assert_true(g_str_has_suffix(first->place.file, plant->file) && first->place.line > 0);
        if (plant->variable)
            assert_string_equal(plant->faulty->variables[first->variable].label, plant->variable);
    }
}

static void following_it_saves_what_it_says(G_GNUC_UNUSED void **state)
{
    for (const Plant *plant = plants; plant->cause; plant++) {
        if (plant->cure == CURE_PREFETCH)
            continue;
        g_autoptr(CacheProfile) cured = profile_of(plant, " -DCURED");
        assert_string_equal(cured->run.out->str, plant->faulty->run.out->str);
        g_autoptr(GArray) advice = advice_give(plant->faulty), again = advice_give(cured);
        const double before = (double)plant->faulty->totals[0].misses, saved = before - (double)cured->totals[0].misses;
        assert_true(saved > before / 2);
        /* A change of layout also helps loops that were not in the sample, so it may do better than was said. */
        assert_near((double)g_array_index(advice, Advice, 0).saved / before, saved / before - 0.08, 0.11);
        for (guint i = 0; i < again->len; i++)
            assert_int_not_equal(g_array_index(again, Advice, i).cure, plant->cure);
    }
}

static void a_clean_program_gets_none(G_GNUC_UNUSED void **state)
{
    for (const Plant *plant = plants; plant < plants + G_N_ELEMENTS(plants); plant++) {
        if (plant->cause)
            continue;
        assert_true(plant->faulty->totals[0].accesses > 100000);
        g_autoptr(GArray) advice = advice_give(plant->faulty);
        assert_int_equal(advice->len, 0);
        assert_null(advice_unseen(plant->faulty));
    }
}

static void a_loop_that_was_not_recorded_is_pointed_out(G_GNUC_UNUSED void **state)
{
    assert_null(advice_unseen(plants[0].faulty));
    CacheProfile profile = *plants[0].faulty;
    RecordedWindow start = {0, 1000, profile.recording.windows[0].accesses};
    profile.recording = (Recording){&start, 1, start.count, profile.recording.total};
    g_autoptr(GArray) advice = advice_give(&profile);
    assert_int_equal(advice->len, 0);
    assert_string_equal(profile.variables[advice_unseen(&profile)->variable].label, plants[0].variable);
}

/* An unrolled outer loop leaves a copy of the access for each pass, and a stretch may catch just the end of one. */
static void the_sample_is_of_a_copy_that_fills_it(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 1 << 14 };
    g_autofree RecordedAccess *accesses = g_new(RecordedAccess, COUNT);
    for (guint32 i = 0; i < COUNT; i++)
        accesses[i] = (RecordedAccess){(guint64)64 * i, 64 * i, .site = i > 0, .bytes = 8};
    MissCounts counts = {.accesses = COUNT, .misses = COUNT, .capacity = COUNT};
    ProfileUse uses[] = {{.site = 0, .levels = &counts}, {.site = 1, .levels = &counts}};
    ProfileSite sites[] = {{.place.line = 1}, {.place.line = 1}};
    ProfileVariable variable = {.levels = &counts};
    RecordedWindow window = {0, COUNT, accesses};
    const CacheProfile profile = {.caches = plants[0].faulty->caches,
                                  .variables = &variable,
                                  .sites = sites,
                                  .uses = uses,
                                  .variable_count = 1,
                                  .site_count = 2,
                                  .use_count = 2,
                                  .recording = {&window, .window_count = 1}};
    g_auto(Sample) sample = {0};
    assert_true(sample_take(&profile, uses, &sample));
    assert_int_equal(sample.iterations->len, COUNT - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_advice_names_the_variable_and_the_cause),
        cmocka_unit_test(following_it_saves_what_it_says),
        cmocka_unit_test(a_clean_program_gets_none),
        cmocka_unit_test(a_loop_that_was_not_recorded_is_pointed_out),
        cmocka_unit_test(the_sample_is_of_a_copy_that_fills_it),
    };
    return cmocka_run_group_tests(tests, profile_plants, free_plants);
}
