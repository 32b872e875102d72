#include "cache/hierarchy.h"
#include "support/support.h"
#include "trace/profiler.h"

#include <string.h>

#define CACHES "32K:8:64,256K:8:64"

/* Of instructions.c. */
enum { N = 4096, SIDE = 96, ROUNDS = 12 };

static Program *load(const char *name, const char *cc, const char *cflags, const char *arguments)
{
    g_autofree char *path = g_strconcat("tests/trace/programs/", name, NULL);
    const ProgramRequest request = {
        .sources = (const char *[]){path, NULL}, .cc = cc, .cflags = cflags, .arguments = arguments};
    g_autoptr(GError) error = NULL;
    Program *program = program_load(&request, &error);
    assert_no_error(error);
    return program;
}

static CacheProfile *profile_with(const Program *program, const char *caches, ProfileRequest request)
{
    request.program = program;
    assert_true(caches_parse(caches, &request.caches, NULL));
    g_autoptr(GError) error = NULL;
    CacheProfile *profile = profiler_run(&request, &error);
    assert_no_error(error);
    assert_true(process_succeeded(&profile->run));
    return profile;
}

static CacheProfile *profile_of(const char *name, const char *cc, const char *cflags, const char *arguments)
{
    g_autoptr(Program) program = load(name, cc, cflags, arguments);
    return profile_with(program, CACHES, (ProfileRequest){0});
}

static const ProfileVariable *variable(const CacheProfile *profile, const char *label)
{
    for (unsigned i = 0; i < profile->variable_count; i++)
        if (strcmp(profile->variables[i].label, label) == 0)
            return &profile->variables[i];
    fail_msg("no variable %s", label);
    return NULL;
}

/* What the source of instructions.c implies, however it is compiled. */
static void check_instructions(const CacheProfile *profile)
{
    assert_string_equal(profile->run.out->str, "13582306.0 0.0 5859 1.994\n");
    assert_int_equal(variable(profile, "table")->levels->accesses, (ROUNDS + 1) * N);
    assert_int_equal(variable(profile, "counter")->levels->accesses, ROUNDS * 63);
    assert_near((double)variable(profile, "wide")->levels->cold, N * 8 / 64.0, 1);
    assert_near((double)variable(profile, "own")->levels->cold, N * 4 / 64.0, 1);
    assert_near((double)variable(profile, "copy")->levels->cold, SIDE * 16 * 8 / 64.0, 1);
    assert_near((double)variable(profile, "varying")->levels->cold, SIDE * SIDE * 8 / 64.0, 8);
    const DataVariable *fixed = &variable(profile, "fixed")->data;
    assert_int_equal(fixed->storage, STORAGE_STACK);
    assert_int_equal(fixed->shape.rank, 2);
    assert_int_equal(fixed->shape.lengths[1], SIDE);
    assert_true(variable(profile, "fixed")->levels->accesses > (guint64)ROUNDS * SIDE * SIDE);
    assert_int_equal(variable(profile, "own")->data.storage, STORAGE_THREAD);
}

static void every_build_runs_unchanged_and_names_its_data(G_GNUC_UNUSED void **state)
{
    /* The second is also interrupted by a timer thousands of times a second. */
    static const char *const builds[][3] = {
        {"gcc", "-O0 -static -s", NULL},
        {"gcc", "-O3 -march=native -fPIC", "timer"},
        {"clang-19", "-O3 -march=native -ffunction-sections -Wl,--gc-sections", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autoptr(CacheProfile) profile = profile_of("instructions.c", builds[i][0], builds[i][1], builds[i][2]);
        check_instructions(profile);
    }
}

static void aarch64_is_traced_too(G_GNUC_UNUSED void **state)
{
    g_autofree char *emulator = g_find_program_in_path("qemu-aarch64"),
                    *cc = g_find_program_in_path("aarch64-linux-gnu-gcc");
    if (!emulator || !cc)
        skip();
    const ProfileRequest request = {.wrapper = (const char *[]){emulator, "-L", "/usr/aarch64-linux-gnu", NULL}};
    g_autoptr(Program) program = load("instructions.c", cc, "-O3", NULL),
                       threaded = load("sharing.c", cc, "-O2", "together");
    g_autoptr(CacheProfile) profile = profile_with(program, CACHES, request),
                            shared = profile_with(threaded, CACHES, request);
    check_instructions(profile);
    assert_true(variable(shared, "together")->true_sharing > 5000);
}

/* That checks all that is done for speed: the sieve, the inner loops and the shadow. */
static void counts_are_those_of_simulating_every_access(G_GNUC_UNUSED void **state)
{
    static const char *const geometries[] = {CACHES, "2K:2:64,12K:3:64", "1K:2:32,8K:full:128"};
    g_autoptr(Program) program = load("instructions.c", "gcc", "-O3 -march=native -fPIC", NULL);
    for (size_t g = 0; g < G_N_ELEMENTS(geometries); g++) {
        g_autoptr(CacheProfile) profile = profile_with(program, geometries[g],
                                                       (ProfileRequest){.recording = RECORDING_USUAL}),
                                quick = profile_with(program, geometries[g], (ProfileRequest){.counts_only = true});
        assert_int_equal(profile->recording.window_count, 1);
        const RecordedWindow *window = profile->recording.windows;
        assert_int_equal(window->count, profile->totals[0].accesses);
        g_autoptr(Hierarchy) hierarchy =
            hierarchy_new(&(HierarchySettings){.caches = profile->caches, .tells_kinds = true}, NULL);
        for (const RecordedAccess *access = window->accesses; access < window->accesses + window->count; access++)
            hierarchy_run(hierarchy, &(MemoryAccess){access->address, access->bytes, access->type}, 1);
        for (unsigned level = 0; level < profile->caches.levels; level++) {
            const LevelCounts theirs = hierarchy_data_counts(hierarchy, level);
            const MissCounts expected = {theirs.accesses, theirs.misses,   theirs.cold,
                                         theirs.capacity, theirs.conflict, 0};
            assert_memory_equal(&profile->totals[level], &expected, sizeof expected);
            assert_int_equal(quick->totals[level].accesses, theirs.accesses);
            assert_int_equal(quick->totals[level].misses, theirs.misses);
        }
    }
}

static void assert_same_counts(const CacheProfile *profile, const CacheProfile *expected)
{
    assert_int_equal(profile->use_count, expected->use_count);
    for (unsigned i = 0; i < expected->use_count; i++)
        assert_memory_equal(profile->uses[i].levels, expected->uses[i].levels,
                            expected->caches.levels * sizeof(MissCounts));
    assert_int_equal(profile->eviction_count, expected->eviction_count);
    for (unsigned i = 0; i < expected->eviction_count; i++) {
        assert_int_equal(profile->evictions[i].evictor, expected->evictions[i].evictor);
        assert_int_equal(profile->evictions[i].misses, expected->evictions[i].misses);
        assert_int_equal(profile->evictions[i].conflicts, expected->evictions[i].conflicts);
    }
}

/* What is recorded is taken access by access. */
static void loops_taken_whole_count_as_their_accesses_do(G_GNUC_UNUSED void **state)
{
    static const char *const geometries[] = {CACHES, "2K:4:64,12K:3:64", "8K:2:64,64K:16:64", "18K:12:64,64K:4:128"};
    g_autoptr(Program) program = load("strides.c", "gcc", "-O2", NULL);
    for (size_t g = 0; g < G_N_ELEMENTS(geometries); g++) {
        g_autoptr(CacheProfile) single =
            profile_with(program, geometries[g], (ProfileRequest){.recording = RECORDING_USUAL});
        g_autoptr(CacheProfile) whole = profile_with(program, geometries[g], (ProfileRequest){0});
        g_autoptr(CacheProfile) quick = profile_with(program, geometries[g], (ProfileRequest){.counts_only = true});
        assert_int_equal(single->recording.windows->count, single->totals[0].accesses);
        assert_same_counts(whole, single);
        for (unsigned level = 0; level < single->caches.levels; level++) {
            assert_int_equal(quick->totals[level].accesses, single->totals[level].accesses);
            assert_int_equal(quick->totals[level].misses, single->totals[level].misses);
        }
    }
}

static void a_long_run_is_recorded_in_even_windows(G_GNUC_UNUSED void **state)
{
    g_autoptr(Program) program = load("instructions.c", "gcc", "-O3 -march=native -fPIC", NULL);
    g_autoptr(CacheProfile) whole = profile_with(program, CACHES, (ProfileRequest){.recording = RECORDING_USUAL}),
                            part = profile_with(program, CACHES, (ProfileRequest){.recording = {1000, 8}});
    const Recording *recording = &part->recording;
    assert_in_range(recording->window_count, 4, 8);
    assert_true(recording->windows[recording->window_count - 1].first >= recording->total / 2);
    for (const RecordedWindow *window = recording->windows; window < recording->windows + recording->window_count;
         window++)
        assert_memory_equal(window->accesses, whole->recording.windows->accesses + window->first,
                            window->count * sizeof(RecordedAccess));
}

static void a_function_is_counted_with_its_callees_even_if_inlined(G_GNUC_UNUSED void **state)
{
    g_autoptr(Program) program = load("instructions.c", "gcc", "-O2", NULL);
    g_autoptr(CacheProfile) profile = profile_with(program, CACHES, (ProfileRequest){.function = "one_round"});
    assert_int_equal(variable(profile, "table")->levels->accesses, ROUNDS * N);
    assert_int_equal(variable(profile, "table")->levels->cold, 0);
    assert_int_equal(variable(profile, "counter")->levels->accesses, ROUNDS * 63);
}

static void containers_and_wrappers_are_named_after_the_users_variables(G_GNUC_UNUSED void **state)
{
    static const char *const builds[][2] = {{"gcc", "-O0"}, {"clang-19", "-O2"}};
    static const struct {
        const char *label;
        guint64 bytes, element_bytes;
    } blocks[] = {{"left", 8000, 8},         {"right", 16000, 8},        {"particles", 24000, 24},
                  {"first.cells", 40000, 4}, {"plain", 4000, 4},         {"owned", 2000, 2},
                  {"wrapped", 8000, 8},      {"second.cells", 10000, 4}, {"text", 1000, 1}};
    for (size_t b = 0; b < G_N_ELEMENTS(builds); b++) {
        g_autoptr(CacheProfile) profile = profile_of("containers.cpp", builds[b][0], builds[b][1], NULL);
        assert_string_equal(profile->run.out->str, "13500\n");
        for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
            const DataVariable *data = &variable(profile, blocks[i].label)->data;
            assert_int_equal(data->bytes, blocks[i].bytes);
            assert_int_equal(data->shape.element_bytes, blocks[i].element_bytes);
            assert_string_equal(data->place.function, "main");
        }
        assert_string_equal(variable(profile, "particles")->data.shape.members[2].name, "kind");
    }
}

static void fortran_arrays_are_named_and_shaped(G_GNUC_UNUSED void **state)
{
    g_autoptr(CacheProfile) profile = profile_of("fields.f90", NULL, "-O3", NULL);
    assert_int_equal(variable(profile, "grid")->data.bytes, 80000);
    assert_int_equal(variable(profile, "grid")->data.shape.rank, 2);
    assert_int_equal(variable(profile, "u")->data.bytes, 1200);
    assert_int_equal(variable(profile, "v")->data.bytes, 2000);
    assert_int_equal(variable(profile, "marks")->data.bytes, 1200);
    assert_int_equal(variable(profile, "weights")->data.shape.lengths[1], 50);
}

static void sharing_does_not_depend_on_the_schedule(G_GNUC_UNUSED void **state)
{
    static const char *const flags[] = {"-O2 -pthread", "-O2 -fopenmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autoptr(CacheProfile) at_once = profile_of("sharing.c", "gcc", flags[i], "neighbours"),
                                staggered = profile_of("sharing.c", "gcc", flags[i], "neighbours staggered"),
                                apart = profile_of("sharing.c", "gcc", flags[i], "apart"),
                                phases = profile_of("sharing.c", "gcc", flags[i], "phases"),
                                locked = profile_of("sharing.c", "gcc", flags[i], "locked");
        const ProfileVariable *neighbours = variable(at_once, "neighbours");
        assert_true(neighbours->false_sharing > 5000 && neighbours->true_sharing <= 1);
        assert_int_equal(variable(staggered, "neighbours")->false_sharing, neighbours->false_sharing);
        assert_int_equal(__builtin_popcountll(at_once->sharings->threads), 4);
        assert_int_not_equal(at_once->sharings->offset, at_once->sharings->writer_offset);
        assert_true(apart->totals[0].coherence < 10 && phases->totals[0].coherence < 10);
        assert_true(variable(locked, "locked")->true_sharing > 5000);
        assert_int_equal(variable(locked, "locked")->false_sharing, 0);
    }
}

static void threads_that_wait_for_each_other_are_followed_to_the_end(G_GNUC_UNUSED void **state)
{
    g_autoptr(CacheProfile) profile = profile_of("waiting.cpp", "gcc", "-O2 -fopenmp", NULL);
    assert_string_equal(profile->run.out->str, "600000 400000 100\n");
    assert_int_equal(variable(profile, "handed")->levels->accesses, 2 * 600000 + 1);
    assert_int_equal(variable(profile, "tasked")->levels->accesses, 400000 + 1);
    assert_int_equal(variable(profile, "brief")->levels->accesses, 100 + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_build_runs_unchanged_and_names_its_data),
        cmocka_unit_test(aarch64_is_traced_too),
        cmocka_unit_test(counts_are_those_of_simulating_every_access),
        cmocka_unit_test(loops_taken_whole_count_as_their_accesses_do),
        cmocka_unit_test(a_long_run_is_recorded_in_even_windows),
        cmocka_unit_test(a_function_is_counted_with_its_callees_even_if_inlined),
        cmocka_unit_test(containers_and_wrappers_are_named_after_the_users_variables),
        cmocka_unit_test(fortran_arrays_are_named_and_shaped),
        cmocka_unit_test(sharing_does_not_depend_on_the_schedule),
        cmocka_unit_test(threads_that_wait_for_each_other_are_followed_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
