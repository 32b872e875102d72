#include "strategy/strategy.h"
#include "support/support.h"
#include "workload/reorder.h"

#define PRODUCT                                                                                                        \
    "void f(int n, const double A[n][n], double C[n][n])\n{\nfor (int i = 0; i < n; i++)\n"                            \
    "for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) C[i][j] += A[i][k] * A[k][j];\n}\n"
#define WAVE                                                                                                           \
    "void f(int n, double A[n][n])\n{\nfor (int i = 1; i < n; i++)\n"                                                  \
    "for (int j = 0; j < n - 1; j++)\nA[i][j] += A[i - 1][j + 1];\n}\n"

static Toolchain *toolchain;

static Kernel *kernel_of(const char *text)
{
    g_autoptr(GError) error = NULL;
    Kernel *kernel = kernel_load(&(KernelRequest){.path = "f.c", .text = text, .set = "n=9"}, toolchain, &error);
    assert_no_error(error);
    return kernel;
}

static void assert_proposal(const char *text, const char *name, ProposalKind kind, const char *detail)
{
    g_autoptr(Kernel) kernel = kernel_of(text);
    const Strategy *strategy = strategy_find("order", name, NULL);
    g_auto(Proposal) proposal = {0};
    assert_true(strategy->propose(strategy, &(StrategyRequest){.kernel = kernel}, &proposal, NULL));
    assert_int_equal(proposal.kind, kind);
    assert_string_equal(proposal.detail, detail);
}

static void digits_name_the_loops_as_written(void **state)
{
    (void)state;
    assert_proposal(PRODUCT, "123", PROPOSAL_UNCHANGED, "order i j k is how it is written");
    assert_proposal(PRODUCT, "132", PROPOSAL_VARIANT, "order i k j");
    assert_proposal(PRODUCT, "order/231", PROPOSAL_VARIANT, "order j k i");
    assert_proposal(PRODUCT, "312", PROPOSAL_VARIANT, "order k i j");
}

static void an_order_that_does_not_apply_says_why(void **state)
{
    (void)state;
    assert_proposal(WAVE, "132", PROPOSAL_NOT_APPLICABLE, "f.c:5: that would break a dependence on A along loop j");
    assert_proposal(WAVE, "213", PROPOSAL_NOT_APPLICABLE, "f.c:3: only two loops are nested perfectly here");
}

static void a_kernel_is_rewritten_in_a_named_order(void **state)
{
    (void)state;
    g_autoptr(Kernel) kernel = kernel_of(PRODUCT);
    g_autofree char *text = kernel_reordered_text(kernel, "k i j", NULL);
    assert_lacks(text, "else");
    assert_proposal(text, "123", PROPOSAL_UNCHANGED, "order k i j is how it is written");

    g_autoptr(GError) misspelt = NULL;
    assert_null(kernel_reordered_text(kernel, "iij", &misspelt));
    assert_error(misspelt, ERROR_INPUT, "f.c:3: \"iij\" is no order of these loops");
    g_autoptr(Kernel) wave = kernel_of(WAVE);
    g_autoptr(GError) illegal = NULL;
    assert_null(kernel_reordered_text(wave, "ji", &illegal));
    assert_error(illegal, ERROR_INPUT, "would break a dependence");
}

int main(void)
{
    g_autoptr(Toolchain) owned = toolchain = toolchain_new(NULL, NULL, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_name_the_loops_as_written),
        cmocka_unit_test(an_order_that_does_not_apply_says_why),
        cmocka_unit_test(a_kernel_is_rewritten_in_a_named_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
