/* The roles that reuse alone gives to loops, and footprints worked out on paper. */
#include "model/candidates.h"
#include "model/footprint.h"
#include "model/tile_space.h"
#include "nest/plan.h"
#include "nest/read/read.h"
#include "support/support.h"

typedef struct {
    Function *function;
    NestPlan *plan;
    Setting setting;
} Nest;

static void nest_clear(Nest *nest)
{
    nest_plan_free(nest->plan);
    function_free(nest->function);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nest, nest_clear)

/* Loops of 500 iterations, named by the letters of `loops`, on a core with 512-bit vectors. */
static Nest nest_of(const char *loops, const char *statement)
{
    g_autoptr(GString) text =
        g_string_new("void f(int n, double P[n][n], double Q[n][n], double R[n][n], double *v) {");
    Nest nest = {.setting = {.caches = {{{32 << 10, 8, 64}, {1 << 20, 8, 64}}, .levels = 2},
                             .vector_bytes = 64,
                             .vector_registers = 32}};
    for (const char *loop = loops; *loop; loop++) {
        g_string_append_printf(text, "for (int %c = 0; %c < n; %c++)", *loop, *loop, *loop);
        nest.setting.extents[loop - loops] = 500;
    }
    g_string_append_printf(text, "%s }", statement);
    nest.function = function_read(&(ReadRequest){.path = "f.c", .text = text->str}, NULL);
    nest.plan = nest_plan_new(nest.function);
    nest.setting.band = g_ptr_array_index(nest.plan->bands, 0);
    return nest;
}

static char *favourite(const Nest *nest)
{
    g_autoptr(GArray) candidates = band_candidates(&nest->setting);
    const Candidate *best = &g_array_index(candidates, Candidate, 0);
    assert_true(transform_is_identity(&best->transform, nest->setting.band));
    for (unsigned c = 1; c < candidates->len; c++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, c);
        assert_true(c % 16 != 0 || transform_check(&candidate->transform, nest->setting.band, "f.c", NULL));
        best = candidate->cycles < best->cycles ? candidate : best;
    }
    return transform_describe(&best->transform, nest->setting.band);
}

static void a_product_gets_the_same_roles_in_any_order(void **state)
{
    (void)state;
    static const char *const orders[] = {"abc", "acb", "bac", "bca", "cab", "cba"};
    for (size_t o = 0; o < G_N_ELEMENTS(orders); o++) {
        g_auto(Nest) nest = nest_of(orders[o], "R[c][a] -= P[a][b] * Q[b][c];");
        g_autofree char *description = favourite(&nest);
        assert_contains(description, "order c a b");
        assert_contains(description, " a in vectors of 8; P packed");
    }
}

static void only_outputs_that_outgrow_the_caches_are_streamed(void **state)
{
    (void)state;
    g_auto(Nest) copy = nest_of("ij", "R[j][i] = 2 * P[j][i];");
    g_autofree char *large = favourite(&copy);
    assert_contains(large, "order j i; R streamed in whole lines");
    copy.setting.caches.data[1].bytes = 8 << 20;
    g_autofree char *small = favourite(&copy);
    assert_lacks(small, "streamed");
    g_auto(Nest) update = nest_of("ij", "R[j][i] += P[j][i];");
    g_autofree char *in_place = favourite(&update);
    assert_lacks(in_place, "streamed");
}

static void a_recurrence_leaves_only_the_original(void **state)
{
    (void)state;
    g_auto(Nest) nest = nest_of("i", "v[i + 1] += v[i];");
    g_autoptr(GArray) candidates = band_candidates(&nest.setting);
    assert_int_equal(candidates->len, 1);
}

static void footprints_count_whole_lines(void **state)
{
    (void)state;
    g_auto(Nest) product = nest_of("ijk", "R[i][j] += P[i][k] * Q[k][j];");
    /* R: 2 rows of 20 doubles, 3 lines each. P: 2 rows of 1 line. Q: 5 rows of 3 lines. */
    assert_near(footprint_bytes(product.setting.band, (double[MAX_DEPTH]){2, 20, 5}, 64), (6 + 2 + 15) * 64, 0);
    g_auto(Nest) filter = nest_of("ij", "v[i] += P[0][i + j];");
    /* v: 16 doubles. P: 16 + 9 - 1. */
    assert_near(footprint_bytes(filter.setting.band, (double[MAX_DEPTH]){16, 9}, 64), (2 + 3) * 64, 0);
}

static double tiled_cycles(const Nest *nest, unsigned tile, unsigned unroll)
{
    Transform common;
    assert_true(tile_space_of(nest->setting.band, "f.c", &common, NULL));
    const Transform point = tile_space_point(&common, tile, unroll);
    return cost_cycles(&nest->setting, &point, NULL);
}

static void plain_loops_pay_for_what_vectors_and_jamming_leave_over(void **state)
{
    (void)state;
    g_auto(Nest) product = nest_of("kij", "R[i][j] += P[i][k] * Q[k][j];");
    assert_true(tiled_cycles(&product, 40, 4) < 0.9 * tiled_cycles(&product, 43, 4));
    g_auto(Nest) filter = nest_of("ij", "v[i] += P[0][j] * Q[0][i + j];");
    assert_true(tiled_cycles(&filter, 24, 6) < 0.9 * tiled_cycles(&filter, 29, 6));
}

static void jamming_hides_a_sums_latency_until_registers_run_out(void **state)
{
    (void)state;
    g_auto(Nest) filter = nest_of("ij", "v[i] += P[0][j] * Q[0][i + j];");
    assert_true(tiled_cycles(&filter, 120, 8) < 0.5 * tiled_cycles(&filter, 120, 1));
    assert_true(tiled_cycles(&filter, 120, 8) < 0.9 * tiled_cycles(&filter, 120, 20));
}

/* Rows of 2 KiB reach 2 of 64 sets, which hold 16 of them. */
static void columns_conflict_only_where_rows_are_a_power_of_two(void **state)
{
    (void)state;
    g_auto(Nest) product = nest_of("kji", "R[i][j] += P[i][k] * Q[k][j];");
    assert_true(tiled_cycles(&product, 32, 4) < tiled_cycles(&product, 16, 4));
    for (unsigned loop = 0; loop < 3; loop++)
        product.setting.extents[loop] = 256;
    assert_true(tiled_cycles(&product, 32, 4) > 1.5 * tiled_cycles(&product, 16, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_gets_the_same_roles_in_any_order),
        cmocka_unit_test(only_outputs_that_outgrow_the_caches_are_streamed),
        cmocka_unit_test(a_recurrence_leaves_only_the_original),
        cmocka_unit_test(footprints_count_whole_lines),
        cmocka_unit_test(plain_loops_pay_for_what_vectors_and_jamming_leave_over),
        cmocka_unit_test(jamming_hides_a_sums_latency_until_registers_run_out),
        cmocka_unit_test(columns_conflict_only_where_rows_are_a_power_of_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
