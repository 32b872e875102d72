/* `compare`, on runs whose figures are known. */
#include "support/made_up_run.h"
#include "support/support.h"

#include "study/results.h"
#include "table/latex.h"

static char *two_runs(void)
{
    char *folder = temp_folder();
    made_up_run_write(folder, (MadeUpRun){.name = "one/results/run", .speedup = 4});
    made_up_run_write(folder, (MadeUpRun){.name = "two/results/run", .speedup = 1.5, .machine = "=<b>50%_\\x"});
    return folder;
}

/* With single spaces between the cells. */
static char *compared(const char *folder, const char *script)
{
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, 0);
    g_autoptr(GRegex) spaces = g_regex_new(" +", 0, 0, NULL);
    return g_regex_replace_literal(spaces, run.out, -1, 0, " ", 0, NULL);
}

static void runs_of_one_name_stand_side_by_side(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = two_runs(), *text = compared(folder, "\"$CACHETRIAL\" compare */results/run --out out");
    assert_contains(text, "platform machine one/run Abacus\n two/run =<b>");
    assert_contains(text, "m doubles yes no contradiction\n");
    assert_contains(text, "m/k2 tune/auto 4.00× 1.50×\n");
    assert_contains(text, "m/k2 original GFLOP/s 2.000 2.000\nm/k2 best GFLOP/s 8.000 3.000\n");
    assert_lacks(text, "differ in their inputs");

    g_autofree char *page = read_file(folder, "out/index.html"), *latex = read_file(folder, "out/runs.tex"),
                    *csv = read_file(folder, "out/runs.csv"), *figure = read_file(folder, "out/m-best.svg");
    assert_contains(page, "=&lt;b&gt;50%");
    assert_contains(latex, "=\\textless{}b\\textgreater{}50\\%\\_\\textbackslash{}x &");
    assert_contains(csv, ",'=<b>");
    assert_contains(figure, "1.50×");
}

static void other_inputs_and_unfinished_runs_are_named(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = two_runs();
    g_autofree char *text =
        compared(folder, "cd two/results/run; sed -i /^l,/d suites.csv workloads.csv; sed -i '$d' trials.csv;"
                         "sed -i '/k3/s/n=1/n=2/' workloads.csv; cd -; \"$CACHETRIAL\" compare */results/run");
    assert_contains(text, "suite l one/run run\n two/run (not run)\n");
    assert_contains(text, "m/k3 settings one/run n=1\n two/run n=2\n");
    assert_contains(text, "m/k4 tune/auto 4.00× pending\n");
    assert_contains(text, "The run two/run is unfinished");
    assert_contains(text, "differ in their inputs");
}

static void ten_runs_get_letters_and_fit_a_terminal(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = two_runs();
    g_auto(CommandRun) run =
        run_shell(folder, "for i in 0 1 2 3 4 5 6 7 8; do cp -r one/results/run machine-number-$i; done; "
                          "\"$CACHETRIAL\" compare machine* two/results/run");
    assert_contains(run.out, "A B C D E F G H I  Abacus");
    g_auto(GStrv) lines = g_strsplit(run.out, "\n", -1);
    for (GStrv line = lines; *line; line++)
        assert_in_range(g_utf8_strlen(*line, -1), 0, 120);
}

/* Each benchmark goes from 2 s to 1 s, which eo finds at the given execution. */
static void add_search(const char *folder, const char *run, const char *finds)
{
    g_autofree char *path = g_build_filename(folder, run, NULL);
    g_autoptr(GString) workloads = g_string_new(WORKLOAD_COLUMNS "\n");
    g_autoptr(GString) benchmarks = g_string_new(
        "workload,original_seconds,best_seconds,noise,points,failed_points,executions,best_tile,best_unroll,"
        "drift,hit_rate_seconds,working_set_seconds,estimate_seconds\n");
    for (int i = 0; finds[i]; i++) {
        g_string_append_printf(workloads, "s,w%d,,,,,,,\n", i);
        g_string_append_printf(benchmarks, "w%d,2,1,0,6,0,,,,,,,\n", i);
        g_autofree char *name = g_strdup_printf("replays/s/w%d.csv", i);
        g_autoptr(GString) rows = g_string_new("strategy,seed,executions,seconds,spent_seconds,model_seconds\n");
        for (int seed = 1; seed <= 5; seed++)
            g_string_append_printf(rows, "eo,%d,%c,1,1,0\n", seed, finds[i]);
        g_free(temp_file(path, name, rows->str));
    }
    g_free(temp_file(path, "manifest.csv", "key,value\nformat,1\n"));
    g_free(temp_file(path, "trials.csv",
                     "workload,variant,role,position,round,outcome,seconds,calls,fingerprint,detail\n"));
    g_free(temp_file(path, "suites.csv",
                     SUITE_COLUMNS ",tiles,unrolls,leaders,retimes,tie,seeds,confirm_after\n"
                                   "s,search,T,,10,6,eo,1-3,1 2,2,2,1%,5,2\n"));
    g_free(temp_file(path, "workloads.csv", workloads->str));
    g_free(temp_file(path, "s-benchmarks.csv", benchmarks->str));
}

static void a_pooled_graph_weighs_cases_and_not_runs(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    add_search(folder, "a", "1");
    add_search(folder, "b", "335");
    g_autofree char *csv = compared(folder, "\"$CACHETRIAL\" compare a b --table trade-off --csv");
    assert_contains(csv,
                    "s,eo,2,4,1,1,0.25\ns,eo,2,4,1,2,0.25\ns,eo,2,4,1,3,0.75\ns,eo,2,4,1,4,0.75\ns,eo,2,4,1,5,1\n");
}

static void bad_usage_names_its_cause(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"one/results/run", "two or more"},
        {"one/results/run one/../one/results/run/", "are the same run"},
        {"one/results/run two", "two: there is no manifest.csv"},
        {"*/results/run --table best", "there is no table 'best'"},
        {"*/results/run --out one/results/run", "belongs to a run"},
        {"*/results/run --out two/plots/run", "belongs to a run"},
    };
    g_autofree char *folder = two_runs();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("\"$CACHETRIAL\" compare ", cases[i][0], NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

static void latex_spells_what_its_fonts_have_and_numbers_the_rest(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) latex = g_string_new(NULL);
    latex_append_text(latex, "[é š]--{$&#}\n2× 中");
    assert_string_equal(latex->str,
                        "{[}\\'{e} \\v{s}]-{}-\\{\\$\\&\\#\\} 2$\\times$ \\textless{}U+4E2D\\textgreater{}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_of_one_name_stand_side_by_side),
        cmocka_unit_test(other_inputs_and_unfinished_runs_are_named),
        cmocka_unit_test(ten_runs_get_letters_and_fit_a_terminal),
        cmocka_unit_test(a_pooled_graph_weighs_cases_and_not_runs),
        cmocka_unit_test(bad_usage_names_its_cause),
        cmocka_unit_test(latex_spells_what_its_fonts_have_and_numbers_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
