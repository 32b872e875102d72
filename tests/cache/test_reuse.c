#include "cache/reuse.h"
#include "support/support.h"

/* The stack itself, with the newest line first. */
static guint64 naive_use(GArray *stack, guint64 line)
{
    guint depth = 0;
    while (depth < stack->len && g_array_index(stack, guint64, depth) != line)
        depth++;
    const bool is_cold = depth == stack->len;
    if (!is_cold)
        g_array_remove_index(stack, depth);
    g_array_prepend_val(stack, line);
    return is_cold ? REUSE_COLD : depth;
}

static void distances_are_depths_in_the_stack(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const int footprints[] = {1, 2, 63, 64, 65, 170, 171, 1500};
    for (size_t i = 0; i < G_N_ELEMENTS(footprints); i++) {
        g_autoptr(ReuseStack) stack = reuse_stack_new();
        g_autoptr(GArray) naive = g_array_new(false, false, sizeof(guint64));
        for (int step = 0; step < 40000; step++) {
            const int reach = g_rand_int_range(random, 1, footprints[i] + 1);
            const guint64 line = (guint64)g_rand_int_range(random, 0, reach) << (7 * i);
            assert_int_equal(reuse_stack_use(stack, line), naive_use(naive, line));
        }
    }
}

static void a_large_sweep_has_its_length_as_distance(G_GNUC_UNUSED void **state)
{
    enum { LINES = 100000, SWEEPS = 12 };
    g_autoptr(ReuseStack) stack = reuse_stack_new();
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (guint64 line = 0; line < LINES; line++)
            assert_int_equal(reuse_stack_use(stack, line), sweep ? LINES - 1 : REUSE_COLD);
    for (guint64 depth = 0; depth < LINES; depth++)
        assert_int_equal(reuse_stack_use(stack, LINES - 1 - depth), depth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_are_depths_in_the_stack),
        cmocka_unit_test(a_large_sweep_has_its_length_as_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
