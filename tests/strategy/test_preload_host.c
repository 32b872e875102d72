#include "strategy/strategy.h"
#include "support/support.h"

static Proposal proposal_for(const char *body, const char *set)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new(NULL, NULL, NULL, &error);
    g_autofree char *text = g_strdup_printf("void f(int n, const int A[n][n], int y[n])\n{\n%s\n}\n", body);
    g_autoptr(Kernel) kernel =
        kernel_load(&(KernelRequest){.path = "f.c", .text = text, .set = set}, toolchain, &error);
    assert_no_error(error);
    const Strategy *strategy = strategy_find("preload", "host", NULL);
    Proposal proposal = {0};
    assert_true(strategy->propose(strategy, &(StrategyRequest){.kernel = kernel}, &proposal, NULL));
    return proposal;
}

#define LOOPS "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) "

static void a_row_is_asked_for_once_a_line(void **state)
{
    (void)state;
    g_auto(Proposal) proposal = proposal_for(LOOPS "y[i] += A[i][j];", "n=100");
    assert_string_equal(proposal.detail, "order i j; operands prefetched 256 iterations ahead");
    assert_contains(proposal.text, "A_here + 272 * A_step");
    assert_lacks(proposal.text, "A_here + 257 * A_step");
    assert_lacks(proposal.text, "y_here");
}

static void a_column_is_asked_for_in_every_iteration(void **state)
{
    (void)state;
    g_auto(Proposal) proposal = proposal_for(LOOPS "y[i] += A[j][i];", "n=100");
    assert_contains(proposal.text, "A_here + 16 * A_step");
    assert_contains(proposal.text, "A_here + 17 * A_step");
}

static void a_short_loop_is_left_alone(void **state)
{
    (void)state;
    g_auto(Proposal) proposal = proposal_for(LOOPS "y[i] += A[i][j];", "n=20");
    assert_int_equal(proposal.kind, PROPOSAL_UNCHANGED);
    g_auto(Proposal) column = proposal_for(LOOPS "y[i] += A[j][i];", "n=20");
    assert_int_equal(column.kind, PROPOSAL_UNCHANGED);
}

static void the_loops_stay_as_they_are_written(void **state)
{
    (void)state;
    g_auto(Proposal) proposal = proposal_for(
        "for (int i = 0; i < n; i++) { int s = 0; for (int j = 0; j < n; j++) s += A[i][j]; y[i] = s; }", "n=100");
    assert_string_equal(proposal.detail, "At line 3: order j; operands prefetched 256 iterations ahead");
    assert_lacks(proposal.text, "malloc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_asked_for_once_a_line),
        cmocka_unit_test(a_column_is_asked_for_in_every_iteration),
        cmocka_unit_test(a_short_loop_is_left_alone),
        cmocka_unit_test(the_loops_stay_as_they_are_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
