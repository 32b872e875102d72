#include "strategy/preload.h"
#include "support/support.h"

#include <string.h>

static const SimulationRequest RUN = {.timeout_seconds = 300};

/* tests/vliw/programs/misses.c on the bundled machine. */
typedef struct {
    VliwMachine machine;
    VliwProgram *program;
    Image *original;
    Simulation *baseline;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new(Fixture, 1);
    g_autoptr(GError) error = NULL;
    fixture->machine = vliw_machine_default();
    fixture->program =
        vliw_program_load(&(VliwSources){.sources = (const char *[]){"tests/vliw/programs/misses.c", NULL}}, &error);
    assert_no_error(error);
    fixture->original = vliw_compile(fixture->program, &fixture->machine, NULL);
    fixture->baseline = vliw_simulate(fixture->original, &fixture->machine, &RUN, &error);
    assert_no_error(error);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    simulation_free(fixture->baseline);
    image_free(fixture->original);
    vliw_program_free(fixture->program);
    g_free(fixture);
    return 0;
}

static Preloaded schedule(const Fixture *fixture, PreloadStrategy strategy, const VliwMachine *machine)
{
    Preloaded preloaded;
    g_autoptr(GError) error = NULL;
    preload_schedule(strategy, &(PreloadRequest){fixture->program, machine, fixture->original, &RUN, NULL}, &preloaded,
                     &error);
    assert_no_error(error);
    return preloaded;
}

static uint32_t index_of(const Fixture *fixture, const char *name)
{
    uint32_t f = 0;
    while (strcmp(fixture->original->functions[f].name, name) != 0)
        assert_true(++f < fixture->original->function_count);
    return f;
}

static double stalls_saved(const Fixture *fixture, const Preloaded *preloaded, const char *name)
{
    const uint32_t f = index_of(fixture, name);
    const CycleParts *before = &fixture->baseline->functions[f].parts,
                     *after = &preloaded->simulation->functions[f].parts;
    assert_true(before->dcache * 2 > cycle_parts_sum(before));
    return ((double)cycle_parts_sum(before) - (double)cycle_parts_sum(after)) / (double)before->dcache;
}

static GString *order_of_loads(const Image *image)
{
    GString *order = g_string_new(NULL);
    for (const Operation *operation = image->operations; operation < image->operations + image->operation_count;
         operation++)
        if (opcode_is_load(operation->opcode) && !image->sites[operation->site].is_frame)
            g_string_append_printf(order, "%u ", operation->site);
    return order;
}

static void the_papers_rule_lengthens_stalling_functions_and_keeps_the_order(void **state)
{
    const Fixture *fixture = *state;
    g_auto(Preloaded) paper = schedule(fixture, PRELOAD_PAPER, &fixture->machine);
    const uint32_t look_up = index_of(fixture, "look_up"), hit = index_of(fixture, "hit");
    uint64_t sum = 0, count = 0;
    uint32_t distance = 0;
    for (uint32_t s = 0; s < fixture->original->site_count; s++) {
        const Site *site = &fixture->original->sites[s];
        assert_false(paper.distances[s].prefetches || paper.distances[s].overlapped_trips);
        if (site->function == hit)
            assert_int_equal(paper.distances[s].extra_cycles, 0);
        if (site->function != look_up || site->is_frame)
            continue;
        sum += fixture->baseline->sites[s].normalised_cycles;
        count += fixture->baseline->sites[s].late.uses;
        assert_true(distance == 0 || distance == paper.distances[s].extra_cycles);
        distance = paper.distances[s].extra_cycles;
    }
    assert_in_range(distance * count, sum, sum + count - 1);
    assert_true(stalls_saved(fixture, &paper, "look_up") > 0.3);

    g_autoptr(GString) before = order_of_loads(fixture->original), after = order_of_loads(paper.image);
    assert_string_equal(before->str, after->str);
}

static void auto_hides_every_kind_of_miss(void **state)
{
    const Fixture *fixture = *state;
    g_auto(Preloaded) best = schedule(fixture, PRELOAD_AUTO, &fixture->machine);
    assert_true(stalls_saved(fixture, &best, "stream") > 0.95);
    static const char *const others[] = {"histogram", "look_up", "scatter", "fill_columns"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_true(stalls_saved(fixture, &best, others[i]) > 0.6);
    const uint32_t hit = index_of(fixture, "hit");
    assert_true(cycle_parts_sum(&best.simulation->functions[hit].parts) <=
                cycle_parts_sum(&fixture->baseline->functions[hit].parts));

    g_autoptr(Image) again = vliw_compile(fixture->program, &fixture->machine, &(LoadPlan){best.distances, false});
    g_autoptr(Simulation) rerun = vliw_simulate(again, &fixture->machine, &RUN, NULL);
    assert_int_equal(rerun->cycles, best.simulation->cycles);
}

static void auto_is_never_slower_whatever_the_memory(void **state)
{
    const Fixture *fixture = *state;
    static const unsigned cases[][3] = {{0, 120, 4}, {1, 120, 4}, {32, 1, 4}, {8, 120, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        VliwMachine machine = fixture->machine;
        machine.pending_loads = cases[i][0];
        machine.miss_cycles = cases[i][1];
        machine.data_cache.ways = cases[i][2];
        g_auto(Preloaded) best = schedule(fixture, PRELOAD_AUTO, &machine);
        g_autoptr(Simulation) before = vliw_simulate(fixture->original, &machine, &RUN, NULL);
        g_autoptr(Simulation) after = vliw_simulate(best.image, &machine, &RUN, NULL);
        assert_true(after->cycles <= before->cycles);
        assert_int_equal(best.function_count == 0, after->cycles == before->cycles);
    }
}

/* The first program is all alike, and the second misses only after a long start that hits. */
static void a_long_run_is_judged_by_its_start_only_if_that_is_typical(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder =
        folder_with("unsigned a[1 << 16], sums[64];\n"
                    "#define SWEEPS(count, n) for (int k = 0; k < count; k++) { unsigned s = k, t = 1; \\\n"
                    "  for (int i = 0; i < n; i++) s = (s ^ a[i] ^ t) + (s >> 3), t = (t << 5) - (t >> 2 ^ i); \\\n"
                    "  for (int i = 0; i < 8; i++) ((volatile unsigned *)sums)[i] = s; }\n"
                    "int main(int argc, char **argv) { if (argc > 1) SWEEPS(100000, 64) else SWEEPS(110, 65536) "
                    "SWEEPS(5, 65000) }");
    g_autoptr(VliwProgram) program =
        vliw_program_load(&(VliwSources){.sources = (const char *[]){"in.c", NULL}, .directory = folder}, NULL);
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Image) original = vliw_compile(program, &machine, NULL);
    for (int has_phases = 0; has_phases <= 1; has_phases++) {
        const SimulationRequest run = {.arguments = (const char *[]){has_phases ? "phases" : NULL, NULL}};
        g_autoptr(Simulation) whole = vliw_simulate(original, &machine, &run, NULL);
        g_auto(Preloaded) best = {0};
        assert_true(
            preload_schedule(PRELOAD_AUTO, &(PreloadRequest){program, &machine, original, &run, whole}, &best, NULL));
        assert_false(best.simulation->is_cut_short);
        assert_true(best.simulation->total.parts.dcache < whole->total.parts.dcache / 10);
        /* Two on the start and the winner; or the start, which is given up, and two whole ones. */
        assert_int_equal(best.simulation_count, 3);
    }
}

static void strategies_are_found_by_either_name(G_GNUC_UNUSED void **state)
{
    PreloadStrategy strategy;
    g_autoptr(GError) error = NULL;
    assert_true(preload_strategy_find("paper", &strategy, NULL) && strategy == PRELOAD_PAPER);
    assert_true(preload_strategy_find("preload/auto", &strategy, NULL) && strategy == PRELOAD_AUTO);
    assert_false(preload_strategy_find("ga", &strategy, &error));
    assert_error(error, ERROR_INPUT, "choose from auto, paper");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_rule_lengthens_stalling_functions_and_keeps_the_order),
        cmocka_unit_test(auto_hides_every_kind_of_miss),
        cmocka_unit_test(auto_is_never_slower_whatever_the_memory),
        cmocka_unit_test(a_long_run_is_judged_by_its_start_only_if_that_is_typical),
        cmocka_unit_test(strategies_are_found_by_either_name),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
