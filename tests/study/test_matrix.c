/* The matrix study under strategies with planted faults. */
#include "support/support.h"

#include "study/run.h"
#include "table/csv.h"

#define KERNEL(body) "void k(int n, double a[n]) { for (int i = 0; i < n; i++) " body " }\n"

static unsigned proposals_made;
static bool machine_fails;

/* The summary is the source to propose; without one the strategy does not apply. */
static bool propose_summary(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error)
{
    if (machine_fails && !self->summary)
        return fail_step(error, "planted failure");
    proposals_made++;
    *proposal =
        (Proposal){.kind = self->summary ? PROPOSAL_VARIANT : PROPOSAL_NOT_APPLICABLE,
                   g_strdup(self->summary),
                   .detail = g_strdup_printf("%s:1: budget %u", request->kernel->function->path, request->budget)};
    return true;
}

static const Strategy planted[] = {
    {"test/right", KERNEL("a[i] += a[i];"), propose_summary},
    {"test/wrong", KERNEL("a[i] *= 3;"), propose_summary},
    {"test/crash", KERNEL("__builtin_trap();"), propose_summary},
    {"test/none", NULL, propose_summary},
};

static bool run_planted(const char *folder, Findings *findings, GError **error)
{
    g_free(temp_file(folder, "k.c", KERNEL("a[i] *= 2;")));
    g_autofree char *path =
        temp_file(folder, "s.ini", "[suite]\nrepeats=3\nbudget=9\n[workloads]\nk=k.c --set n=64 --budget 5\n");
    g_autoptr(Toolchain) toolchain = toolchain_new(NULL, "-O1", NULL, NULL);
    g_autoptr(Suite) suite = suite_read(path, PROFILE_STANDARD, NULL);
    assert_true(suite_load_kernels(suite, toolchain, NULL));
    g_array_set_size(suite->strategies, G_N_ELEMENTS(planted));
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++)
        g_array_index(suite->strategies, const Strategy *, i) = &planted[i];
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    g_ptr_array_add(suites, suite);
    const RunRequest request = {.suites = suites,
                                .profile = PROFILE_STANDARD,
                                .toolchain = toolchain,
                                .settings = {.seed = 1, .cpu = -1},
                                .results = folder,
                                .plots = folder};
    return run_suites(&request, findings, error);
}

static void failures_are_rows_and_no_strategy_is_asked_twice(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_auto(Findings) findings = {0};
    g_autoptr(GError) error = NULL;
    proposals_made = 0;
    machine_fails = true;
    assert_false(run_planted(folder, &findings, NULL));
    machine_fails = false;
    run_planted(folder, &findings, &error);
    assert_no_error(error);
    assert_int_equal(proposals_made, G_N_ELEMENTS(planted));
    assert_int_equal(findings.failures, 2);
    assert_contains(findings.text->str, "test/wrong on k (wrong) and test/crash on k (crashed)");

    g_autofree char *path = g_build_filename(folder, "s-cells.csv", NULL);
    g_autoptr(Table) cells = table_read(path, NULL, NULL);
    static const char *const verdicts[] = {"baseline", "inconclusive", "wrong", "crashed", "not-applicable"};
    assert_int_equal(table_row_count(cells), G_N_ELEMENTS(verdicts));
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
        assert_string_equal(table_text(cells, i, "verdict"), verdicts[i]);
    assert_near(table_number(cells, 1, "gflops") * table_number(cells, 1, "median_seconds"), 64e-9, 1e-15);
    assert_string_equal(table_text(cells, 2, "speedup"), "");
    assert_string_equal(table_text(cells, 4, "detail"), "k.c:1: budget 5");

    g_auto(CommandRun) report = run_cachetrial(folder, "report", ".", NULL);
    assert_status(report, 1);
}

static void a_stored_variant_that_was_edited_is_not_timed(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_auto(Findings) findings = {0};
    g_autoptr(GError) error = NULL;
    machine_fails = true;
    assert_false(run_planted(folder, &findings, NULL));
    machine_fails = false;
    g_free(temp_file(folder, "variants/s/k/test-wrong.c", KERNEL("a[i] *= 2;")));
    assert_false(run_planted(folder, &findings, &error));
    assert_error(error, ERROR_INPUT, "test-wrong.c: this variant was changed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failures_are_rows_and_no_strategy_is_asked_twice),
        cmocka_unit_test(a_stored_variant_that_was_edited_is_not_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
