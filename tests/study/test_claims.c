/* Claims: their rules, their place in a suite, and their verdicts in a run. */
#include "support/support.h"

#include "study/study.h"
#include "table/csv.h"

#include <math.h>

static const Measure measures[] = {
    {.name = "gain", .parameters = "", .unit = UNIT_SHARE},
    {.name = "ratio", .parameters = "a, b", .unit = UNIT_RATIO},
    {0},
};

static void only_a_whole_interval_decides(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *rule;
        double value, low, high;
        ClaimVerdict verdict;
    } cases[] = {
        {"ratio(a, b) > 1", 1.2, 1.1, 1.3, CLAIM_REPRODUCED},
        {"ratio(a, b) > 1", 1.2, 1, 1.3, CLAIM_INCONCLUSIVE},
        {"ratio(a, b) >= 1", 1.2, 1, 1.3, CLAIM_REPRODUCED},
        {"ratio(a, b) > 1", 0.9, 0.8, 1, CLAIM_NOT_REPRODUCED},
        {"ratio(a, b) >= 1", 0.9, 0.8, 1, CLAIM_INCONCLUSIVE},
        {"ratio(a,b)<2×", 1.5, NAN, 1.9, CLAIM_REPRODUCED},
        {"ratio(a, b) > 1", 9, NAN, NAN, CLAIM_INCONCLUSIVE},
        {"ratio(a, b) > 1", 9, 2, INFINITY, CLAIM_REPRODUCED},
        {"ratio(a, b) > 1", NAN, 2, 3, CLAIM_INCONCLUSIVE},
        {"ratio(a, b) = 1", 1, 1, 1, CLAIM_REPRODUCED},
        {"ratio(a, b) = 1", 2, 2, 2, CLAIM_NOT_REPRODUCED},
        {"gain between -5% and 5 %", 0, -0.04, 0.04, CLAIM_REPRODUCED},
        {"Gain() BETWEEN -5% AND 5%", 0, -0.06, 0.06, CLAIM_INCONCLUSIVE},
        {"gain between -5% and 5%", -0.1, -0.2, -0.06, CLAIM_NOT_REPRODUCED},
        {"gain <= 30%", 0.4, 0.31, 0.5, CLAIM_NOT_REPRODUCED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) conditions = rule_parse(cases[i].rule, measures, &error);
        assert_no_error(error);
        assert_int_equal(conditions->len, 1);
        const Estimate estimate = {.value = cases[i].value, .low = cases[i].low, .high = cases[i].high};
        assert_int_equal(condition_decide(&g_array_index(conditions, Condition, 0), &estimate), cases[i].verdict);
    }
}

static void and_joins_conditions_and_bounds_alike(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) conditions = rule_parse("gain between 1% and 2% and ratio( x/y , z ) < 3", measures, NULL);
    assert_int_equal(conditions->len, 2);
    assert_near(g_array_index(conditions, Condition, 0).most, 0.02, 1e-15);
    assert_string_equal(g_array_index(conditions, Condition, 1).arguments[0], "x/y");
    assert_string_equal(g_array_index(conditions, Condition, 1).arguments[1], "z");
}

static void a_bad_claim_is_reported_at_its_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"[claim]\nsays = x\n", ":3: '' cannot name a claim"},
        {"[claim a b]\nsays = x\n", ":3: 'a b' cannot name a claim"},
        {"[claim a]\nsays = x\n", ":3: the claim a has no rule"},
        {"[claim a]\nrule = speedup(k, tune/auto) > 1\n", ":3: the claim a has no statement"},
        {"[claim a]\nsays = x\n[claim a]\npaper = 1\n", ":5: the claim a is already on line 3"},
        {"[claim a]\nverdict = reproduced\n", ":4: a claim has no key 'verdict'"},
        {"[claim a]\nrule =\n", ":4: '' is not a condition"},
        {"[claim a]\nrule = speedup(k, tune/auto)\n", ":4: 'speedup(k, tune/auto)' is not a condition"},
        {"[claim a]\nrule = speedup(k, tune/auto) > 1,5\n", "is not a condition"},
        {"[claim a]\nrule = speedup(k, tune/auto) > 1 and\n", "is not a condition"},
        {"[claim a]\nrule = speedup(k, tune/auto) > 1.2.3\n", ":4: '1.2.3' is not a number"},
        {"[claim a]\nrule = speedup(k, tune/auto) > 30%\n", ":4: speedup is not a percentage"},
        {"[claim a]\nrule = speedup(k, tune/auto) between 2 and 1\n", ":4: nothing can meet"},
        {"[claim a]\nrule = time(k) > 1\n", ":4: this study has no measure 'time'; choose from speedup(workload, "},
        {"[claim a]\nrule = speedup(k) > 1\n", ":4: speedup(k) has the wrong number of arguments"},
        {"[claim a]\nrule = speedup(j, tune/auto) > 1\n", ":4: there is no workload 'j'"},
        {"[claim a]\nrule = speedup(k, best) > 1\n", ":4: there is no strategy best"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("[workloads]\nk = bundled:mvm.c\n", cases[i][0], NULL);
        g_autofree char *path = temp_file(NULL, "s.ini", text);
        g_autoptr(GError) error = NULL;
        assert_null(suite_read(path, PROFILE_STANDARD, &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

static void a_run_decides_claims_and_says_when_the_scale_is_reduced(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_free(
        temp_file(folder, "s.ini",
                  "[suite]\nstrategies = order/132\nrepeats = 8\n[workloads]\nk = bundled:mvm.c --set n=16\n"
                  "big = bundled:mvm.c --set n=99 --only paper\n"
                  "[claim sane]\nsays = It <runs>.\npaper = 2×\nrule = speedup(k, order/132) between 0.001 and 1000\n"
                  "[claim wild]\nsays = Wild.\nrule = speedup(k, order/132) > 0 and speedup(k, order/132) > 1000\n"
                  "[claim absent]\nsays = Big.\nrule = speedup(big, order/132) > 0\n"));
    g_auto(CommandRun) run = run_cachetrial(folder, "run", "s.ini", "--name", "r", "--cflags", "-O1", NULL);
    assert_status(run, 0);
    assert_contains(run.out, "Claims: 1 reproduced (sane); 1 inconclusive (absent); 1 not-reproduced (wild). These "
                             "verdicts are at reduced scale");

    assert_contains(run.out, "Reduced scale: ");

    g_autofree char *claims_path = g_build_filename(folder, "results/r/claims.csv", NULL);
    g_autofree char *summary_path = g_build_filename(folder, "results/r/summary.csv", NULL);
    g_autoptr(Table) claims = table_read(claims_path, NULL, NULL);
    g_autoptr(Table) summary = table_read(summary_path, NULL, NULL);
    assert_string_equal(table_text(claims, 0, "value"), table_text(summary, 1, "speedup"));
    assert_string_equal(table_text(claims, 0, "low"), table_text(summary, 1, "speedup_low"));
    assert_string_equal(table_text(claims, 0, "scale"), "reduced");
    assert_contains(table_text(claims, 1, "detail"), "> 1000 fails");
    assert_string_equal(table_text(claims, 2, "value"), "");

    g_auto(CommandRun) report = run_shell(folder, "rm -r plots s.ini; \"$CACHETRIAL\" report results/r && "
                                                  "sed -n '/s-heat-map.pdf/,$p' plots/r/index.html");
    assert_status(report, 0);
    assert_contains(report.out, "It &lt;runs&gt;.");
    g_autofree char *page = read_file(folder, "plots/r/index.html");
    assert_contains(page, "<dt>Reduced scale</dt>");
    assert_contains(page, ">reduced</td>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_whole_interval_decides),
        cmocka_unit_test(and_joins_conditions_and_bounds_alike),
        cmocka_unit_test(a_bad_claim_is_reported_at_its_line),
        cmocka_unit_test(a_run_decides_claims_and_says_when_the_scale_is_reduced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
