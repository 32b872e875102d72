/* Claims about made-up replays, whose answers can be worked out by hand. */
#include "support/support.h"

#include "study/report.h"

#define REPLAYS "strategy,seed,executions,seconds,spent_seconds,model_seconds\n"

/* On a, 100% to 50% of the maximal speedup take 1.01, 1.07, 1.15, 1.25, 1.36 and 1.5 s. On b, mod-cm runs nothing. */
static void add_replays(const char *folder)
{
    g_autoptr(GString) a = g_string_new(REPLAYS);
    g_autoptr(GString) b = g_string_new(REPLAYS);
    g_autoptr(GString) flat = g_string_new(REPLAYS);
    for (int s = 1; s <= 5; s++) {
        g_string_append_printf(a, "eo,%d,%d,1,1,0\neo,%d,1,1.4,1,0\n", s, s <= 2 ? 2 : 4, s);
        g_string_append_printf(a, "mod-cm,%d,1,1.2,1,0\nmod-cm,%d,2,1.04,1,0\nauto,%d,1,1,1,0\n", s, s, s);
        g_string_append_printf(b, "eo,%d,1,2,1,0\neo,%d,3,1,1,0\nauto,%d,1,1.9,1,0\nauto,%d,2,1,1,0\n", s, s, s, s);
        g_string_append_printf(flat, "eo,%d,1,1,1,0\nmod-cm,%d,1,1,1,0\nauto,%d,1,1,1,0\n", s, s, s);
    }
    g_free(temp_file(folder, "replays/s/a.csv", a->str));
    g_free(temp_file(folder, "replays/s/b.csv", b->str));
    g_free(temp_file(folder, "replays/s/flat.csv", flat->str));
}

/* `edit` is a shell command that changes the run before it is reported on. */
static bool decide(const char *rule, const char *edit, Findings *findings, GError **error)
{
    static const char *const files[][2] = {
        {"manifest.csv", "key,value\nformat,1\n"},
        {"trials.csv", "workload,variant,role,position,round,outcome,seconds,calls,fingerprint,detail\n"},
        {"suites.csv", "suite,study,title,note,repeats,budget,strategies,tiles,unrolls,leaders,retimes,tie,seeds,"
                       "confirm_after\ns,search,T,,10,4,eo mod-cm auto,1-3,1 2,2,2,1%,5,2\n"},
        {"workloads.csv", "suite,workload,file,function,init,settings,bytes,operations,checksum,group\n"
                          "s,a,,,,,,,,one\ns,b,,,,,,,,two\ns,flat,,,,,,,,\n"},
        {"s-benchmarks.csv", "workload,original_seconds,best_seconds,noise,points,failed_points,executions,best_tile,"
                             "best_unroll,drift,hit_rate_seconds,working_set_seconds,estimate_seconds\n"
                             "a,3,1,0,6,0,,,,,,,\nb,2,1,0,6,0,,,,,,,\nflat,1.02,1,0,6,0,,,,,,,\n"},
    };
    g_autofree char *folder = temp_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_free(temp_file(folder, files[i][0], files[i][1]));
    g_autofree char *rules = g_strdup_printf("suite,claim,says,paper,rule,scale\ns,c,It is.,,\"%s\",full\n", rule);
    g_free(temp_file(folder, "rules.csv", rules));
    add_replays(folder);
    if (edit) {
        g_auto(CommandRun) run = run_shell(folder, edit);
        assert_status(run, 0);
    }
    /* Without gnuplot there are no figures to wait for. */
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", "/nowhere", true);
    const bool is_written = report_write(folder, folder, NULL, findings, error);
    g_setenv("PATH", path, true);
    return is_written;
}

static void each_measure_has_its_worked_answer(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *rule;
        double value;
        const char *verdict;
    } cases[] = {
        {"reached(eo, 1, 50%) = 50%", 0.5, "reproduced"},     {"reached(eo, 1, 60%) > 0", 0, "not-reproduced"},
        {"reached(eo, 2, 100%) > 15%", 0.2, "inconclusive"},  {"reached(eo, 2, 100%) > 60%", 0.2, "not-reproduced"},
        {"reached(mod-cm, 4, 100%) < 1%", 0, "reproduced"},   {"lead(mod-cm, 1, eo) > 0", 1 / 6.0, "reproduced"},
        {"lead(auto, 4, eo) > 0", 0, "not-reproduced"},       {"matches(mod-cm, 2, eo) <= 3", 3, "reproduced"},
        {"saving(auto, one) <= 2", 2, "reproduced"},          {"saving(auto, two) >= 2", 1.5, "not-reproduced"},
        {"saving(auto, all) > 1", 1.709975947, "reproduced"}, /* the cube root of 2 × 5 × 1 over 1 × 2 × 1 */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Findings) findings = {0};
        g_autoptr(GError) error = NULL;
        decide(cases[i].rule, NULL, &findings, &error);
        assert_no_error(error);
        assert_near(table_number(findings.claims, 0, "value"), cases[i].value, 1e-8);
        assert_string_equal(table_text(findings.claims, 0, "verdict"), cases[i].verdict);
        assert_contains(findings.text->str, "No point is 5% faster than the original of flat.");
        assert_contains(findings.text->str,
                        "(two): eo 3.00, mod-cm missed, auto 2.00. The best of the paper's needs 1.50×");
        assert_contains(findings.text->str, "mod-cm at least 2.15 (missed 1 of 3)");
    }
}

static void what_the_run_cannot_tell_is_not_decided(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][4] = {
        {"reached(mod-cm, 2, 90%) = 50%", NULL, "reproduced", "holds: 50.0%"},
        {"reached(mod-cm, 2, 90%) = 50%", "sed -i s/a,3,1,0,/a,3,1,0.05,/ s-benchmarks.csv", "inconclusive", " to "},
        {"reached(eo, 5, 90%) > 0", NULL, "inconclusive", "beyond the budget"},
        {"lead(eo, 1, mod-cs1) > 0", NULL, "inconclusive", "does not run that strategy"},
        {"matches(auto, 2, mod-cm) > 4", NULL, "reproduced", "beyond what was measured"},
        {"matches(auto, 2, mod-cm) > 5", NULL, "inconclusive", "(at least 5)"},
        {"matches(auto, 2, mod-cm) <= 5", NULL, "inconclusive", "(at least 5)"},
        {"saving(auto, two) > 1", "sed -i /^b,/d s-benchmarks.csv", "inconclusive", "unfinished"},
        {"saving(auto, one) <= 2",
         "sed -i /^b,/d s-benchmarks.csv; printf 'suite,workload,verdict,detail\\ns,b,crashed,\\n' > failures.csv",
         "reproduced", "without the benchmarks that failed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Findings) findings = {0};
        assert_true(decide(cases[i][0], cases[i][1], &findings, NULL));
        assert_string_equal(table_text(findings.claims, 0, "verdict"), cases[i][2]);
        assert_contains(table_text(findings.claims, 0, "detail"), cases[i][3]);
    }
}

static void a_damaged_file_is_named(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"rm replays/s/b.csv", "b.csv"},
        {"sed -i '2s/eo/oe/' replays/s/a.csv", "a.csv:2: "},
        {"echo eo,6,1,1,1,0 >> replays/s/a.csv", "more seeds"},
        {"sed -i s/,1-3,/,3-1,/ suites.csv", "suites.csv:2: "},
        {"sed -i s/^a,3/a,x/ s-benchmarks.csv", "s-benchmarks.csv:2: "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Findings) findings = {0};
        g_autoptr(GError) error = NULL;
        assert_false(decide("saving(auto, all) > 1", cases[i][0], &findings, &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_measure_has_its_worked_answer),
        cmocka_unit_test(what_the_run_cannot_tell_is_not_decided),
        cmocka_unit_test(a_damaged_file_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
