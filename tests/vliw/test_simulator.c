/* Small cases worked out on paper. Each has one more bundle than it shows, which exits, and unless it says otherwise
 * fits one line of code, whose miss costs 120 cycles. */
#include "runtime/vliw/include/vliw_system.h"
#include "support/bundles.h"
#include "support/support.h"
#include "vliw/simulator.h"

/* Lines of the data cache; those a WAY apart share a set. */
enum { A = DATA_ADDRESS, B = A + 32, C = B + 32, D = C + 32, E = D + 32, F = E + 32, WAY = 8192 };

/* Takes the image. */
static Simulation *simulate_on(Image *image, const VliwMachine *machine)
{
    g_autoptr(GError) error = NULL;
    Simulation *simulation = vliw_simulate(image, machine, &(SimulationRequest){0}, &error);
    image_free(image);
    assert_no_error(error);
    assert_int_equal(cycle_parts_sum(&simulation->total.parts), simulation->cycles);
    return simulation;
}

static Simulation *simulate(Image *image, unsigned queue)
{
    VliwMachine machine = vliw_machine_default();
    machine.pending_loads = queue;
    return simulate_on(image, &machine);
}

#define assert_cycles(image, queue, ...) check_cycles(image, queue, (CycleParts){__VA_ARGS__}, __LINE__)

static void check_cycles(Image *image, unsigned queue, CycleParts expected, int line)
{
    g_autoptr(Simulation) simulation = simulate(image, queue);
    const CycleParts *parts = &simulation->total.parts;
    expected.icache = expected.icache ? expected.icache : 120;
    if (memcmp(parts, &expected, sizeof expected) != 0)
        fail_msg("line %d: calc %lu, dcache %lu, icache %lu, interlock %lu, branch %lu", line, parts->calc,
                 parts->dcache, parts->icache, parts->interlock, parts->branch);
}

static void a_result_that_is_read_early_interlocks(void **state)
{
    (void)state;
    assert_cycles(IMAGE(SET(9, 1), NEXT, USE(9)), 0, .calc = 3);
    assert_cycles(IMAGE({.opcode = OP_MUL, 9}, NEXT, USE(9)), 0, .calc = 3, .interlock = 2);
    assert_cycles(IMAGE({.opcode = OP_MUL, 9}, NEXT, USE(8), NEXT, USE(9)), 0, .calc = 4, .interlock = 1);
    assert_cycles(IMAGE({.opcode = OP_MUL, 9}, NEXT, SET(9, 1), NEXT, USE(9)), 0, .calc = 4);
    /* The taken branch's cycle hides one of the two. */
    assert_cycles(
        IMAGE({.opcode = OP_MUL, 9}, {.opcode = OP_JUMP, .constant = 3}, NEXT, {.opcode = OP_TRAP}, NEXT, USE(9)), 0,
        .calc = 3, .interlock = 1, .branch = 1);
}

static void a_loop_pays_for_each_taken_branch(void **state)
{
    (void)state;
    assert_cycles(
        IMAGE(SET(9, 9), NEXT, {.opcode = OP_SUB, 9, 9, .constant = 1}, {.opcode = OP_BRANCH, .a = 9, .constant = 2}),
        0, .calc = 12, .branch = 9);
}

static void a_miss_costs_the_same_on_any_queue_if_its_use_follows(void **state)
{
    (void)state;
    for (unsigned queue = 0; queue < 3; queue++)
        assert_cycles(IMAGE(LOAD(9, A), NEXT, USE(9), LOAD(8, A + 4), NEXT, USE(8)), queue, .calc = 4, .dcache = 120,
                      .interlock = 4);
}

#define THREE_MISSES IMAGE(LOAD(9, A), NEXT, LOAD(10, B), NEXT, LOAD(11, C), NEXT, USE(9), USE(10), USE(11))

static void the_queue_lets_that_many_misses_overlap(void **state)
{
    (void)state;
    assert_cycles(THREE_MISSES, 0, .calc = 5, .dcache = 360, .interlock = 2);
    /* Each load waits for the one before, which it follows by a cycle. */
    assert_cycles(THREE_MISSES, 1, .calc = 5, .dcache = 119 + 119 + 120, .interlock = 2);
    assert_cycles(THREE_MISSES, 2, .calc = 5, .dcache = 118 + 120, .interlock = 2);
    assert_cycles(THREE_MISSES, 3, .calc = 5, .dcache = 120, .interlock = 2);
    assert_cycles(THREE_MISSES, 1000, .calc = 5, .dcache = 120, .interlock = 2);
}

static void a_line_on_its_way_is_awaited_but_not_asked_for_again(void **state)
{
    (void)state;
    assert_cycles(IMAGE({.opcode = OP_PREFETCH, .constant = A}, NEXT, LOAD(9, A + 8), NEXT, USE(9)), 1, .calc = 4,
                  .dcache = 119, .interlock = 2);
    assert_cycles(IMAGE(LOAD(9, B - 2), NEXT, USE(9)), 2, .calc = 3, .dcache = 120, .interlock = 2);
    for (unsigned queue = 0; queue < 2; queue++)
        assert_cycles(IMAGE(LOAD(9, B - 2), NEXT, USE(9)), queue, .calc = 3, .dcache = 240, .interlock = 2);
}

static void stores_stall_only_when_the_write_buffer_cannot_drain(void **state)
{
    (void)state;
    /* The fifth line pushes the first out, and the sixth comes a cycle into the 16 that this takes. */
    assert_cycles(IMAGE(STORE(A, 0), NEXT, STORE(B, 0), NEXT, STORE(C, 0), NEXT, STORE(D, 0), NEXT, STORE(A + 4, 0),
                        NEXT, STORE(E, 0), NEXT, STORE(F, 0)),
                  8, .calc = 8, .dcache = 15);
    /* A store does not allocate, and the load must wait for it to reach memory. */
    assert_cycles(IMAGE(STORE(A, 0), NEXT, LOAD(9, A), NEXT, USE(9)), 8, .calc = 4, .dcache = 136, .interlock = 2);
}

static void an_evicted_dirty_line_goes_through_the_write_buffer(void **state)
{
    (void)state;
    assert_cycles(IMAGE(LOAD(9, A), NEXT, STORE(A, 0), NEXT, LOAD(9, A + WAY), NEXT, LOAD(9, A + 2 * WAY), NEXT,
                        LOAD(9, A + 3 * WAY), NEXT, LOAD(9, A + 4 * WAY), NEXT, LOAD(9, A)),
                  0, .calc = 8, .dcache = 6 * 120 + 16);
}

static void code_misses_line_by_line(void **state)
{
    (void)state;
#define FOUR USE(9), USE(9), USE(9), USE(9), NEXT
    assert_cycles(IMAGE(FOUR, FOUR, FOUR, FOUR), 0, .calc = 5, .icache = 240);
}

static void a_bundle_reads_before_it_writes(void **state)
{
    (void)state;
    g_autoptr(Simulation) swapped = simulate(IMAGE(SET(9, 7), SET(10, 2), NEXT, {.opcode = OP_ADD, 9, 10},
                                                   {.opcode = OP_ADD, 10, 9}, NEXT, {.opcode = OP_SUB, 4, 10, 9}),
                                             0);
    assert_int_equal(swapped->status, 5);
    g_autoptr(Simulation) stored = simulate(IMAGE(SET(9, 7), NEXT, STORE(A, 9), LOAD(4, A)), 0);
    assert_int_equal(stored->status, 0);
}

static void distances_and_overlap_are_measured_for_each_load(void **state)
{
    (void)state;
    g_autoptr(Simulation) simulation = simulate(THREE_MISSES, 8);
    const SiteProfile *first = &simulation->sites[0], *last = &simulation->sites[4];
    assert_memory_equal(&first->late, (&(LoadUses){1, 5, 125, 3}), sizeof(LoadUses));
    assert_memory_equal(&last->all, (&(LoadUses){1, 3, 123, 3}), sizeof(LoadUses));
    assert_int_equal(first->normalised_cycles, 42);
    assert_int_equal(last->misses, 1);
    assert_int_equal(simulation->static_distances[4], 1);
    assert_int_equal(simulation->dynamic_distances[124], 1);
}

static void a_sweep_shows_its_stride(void **state)
{
    (void)state;
    g_autoptr(Simulation) simulation =
        simulate(IMAGE(SET(9, 792), NEXT, {.opcode = OP_LDW, 8, 9, .constant = A},
                       {.opcode = OP_SUB, 9, 9, .constant = 8}, {.opcode = OP_BRANCH, .a = 9, .constant = 2}),
                 8);
    const SiteProfile *site = &simulation->sites[2];
    assert_int_equal(site->accesses, 100);
    assert_int_equal(site->misses, 25);
    assert_int_equal(site->stride, -8);
    assert_int_equal(site->strided_cycles, 2 * site->strided);
    assert_int_equal(simulation->executions[2], 100);
}

static void a_marked_stretch_is_counted_alone(void **state)
{
    (void)state;
#define MEASURE(is_on) SET(3, SERVICE_MEASURE), SET(4, is_on), NEXT, {.opcode = OP_SYSTEM, 3}, NEXT
    g_autoptr(Simulation) simulation =
        simulate(IMAGE(LOAD(9, A), NEXT, MEASURE(1), LOAD(9, B), NEXT, MEASURE(0), LOAD(9, C)), 0);
    assert_memory_equal(&simulation->total.parts, (&(CycleParts){.calc = 3, .dcache = 120}), sizeof(CycleParts));
    g_autoptr(Simulation) straddled =
        simulate(IMAGE(LOAD(9, A), NEXT, MEASURE(1), LOAD(8, B), USE(9), NEXT, USE(8)), 8);
    assert_int_equal(straddled->total.parts.dcache, 120);
    assert_int_equal(straddled->sites[0].all.uses, 0);
    assert_int_equal(straddled->sites[7].all.overlap, 1);
}

static void assert_fails(Image *taken, const char *message)
{
    g_autoptr(Image) image = taken;
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(GError) error = NULL;
    assert_null(vliw_simulate(image, &machine, &(SimulationRequest){.timeout_seconds = 0.01}, &error));
    assert_error(error, ERROR_FAILED, message);
}

static void a_fault_names_its_line(void **state)
{
    (void)state;
    assert_fails(IMAGE(USE(9), LOAD(9, 8)), "f.c:2: in f on the model, the program reads address 0x8, through a null");
    assert_fails(IMAGE(STORE(A + BUNDLES_DATA_BYTES, 0)), "writes address 0x101000, which is outside its memory");
    assert_fails(IMAGE({.opcode = OP_SUB, 1, 1, .constant = 9 << 20}, NEXT, {.opcode = OP_STW, .a = 1}),
                 "overflows its stack");
    assert_fails(IMAGE({.opcode = OP_JUMP, .constant = 99}), "jumps to 0x63, where there is no code");
    assert_fails(IMAGE({.opcode = OP_JUMP, .constant = 1}), "f.c:1: in f on the model, the program is still running");
    assert_fails(IMAGE(SET(3, SERVICE_WRITE), SET(4, 1), SET(5, A), SET(6, 1 << 30)), "reads address 0x101000");
    g_autoptr(Simulation) dismissed =
        simulate(IMAGE(SET(4, 1), NEXT, {.opcode = OP_LDW, 4, .is_dismissible = true}), 0);
    assert_int_equal(dismissed->status, 0);
}

static void a_store_limit_cuts_a_run_short(void **state)
{
    (void)state;
    g_autoptr(Image) image = IMAGE(STORE(A, 0), NEXT, {.opcode = OP_JUMP, .constant = 1});
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Simulation) simulation = vliw_simulate(image, &machine, &(SimulationRequest){.store_limit = 1000}, NULL);
    assert_int_equal(simulation->total.parts.calc, 2 * 1000 - 1);
    assert_true(simulation->is_cut_short);
    assert_int_equal(cycle_parts_sum(&simulation->total.parts), simulation->cycles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_that_is_read_early_interlocks),
        cmocka_unit_test(a_loop_pays_for_each_taken_branch),
        cmocka_unit_test(a_miss_costs_the_same_on_any_queue_if_its_use_follows),
        cmocka_unit_test(the_queue_lets_that_many_misses_overlap),
        cmocka_unit_test(a_line_on_its_way_is_awaited_but_not_asked_for_again),
        cmocka_unit_test(stores_stall_only_when_the_write_buffer_cannot_drain),
        cmocka_unit_test(an_evicted_dirty_line_goes_through_the_write_buffer),
        cmocka_unit_test(code_misses_line_by_line),
        cmocka_unit_test(a_bundle_reads_before_it_writes),
        cmocka_unit_test(distances_and_overlap_are_measured_for_each_load),
        cmocka_unit_test(a_sweep_shows_its_stride),
        cmocka_unit_test(a_marked_stretch_is_counted_alone),
        cmocka_unit_test(a_fault_names_its_line),
        cmocka_unit_test(a_store_limit_cuts_a_run_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
