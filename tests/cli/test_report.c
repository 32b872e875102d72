/* Reports of a made-up run, whose answers can be worked out by hand. */
#include "support/support.h"

#include "trial/record.h"

enum { ROUNDS = 10 };

/* Every time is off by a share that cancels in the median: the original takes 1 s, and a variant 1 / speedup. */
static void add_trials(TrialLog *log, const char *workload, unsigned rounds, double first, double second)
{
    const struct {
        const char *name;
        Role role;
        double speedup;
    } variants[] = {{"original", ROLE_BASELINE, 1},
                    {"a/one", ROLE_VARIANT, first},
                    {"a/two", ROLE_VARIANT, second},
                    {CONTROL_NAME, ROLE_CONTROL, 1}};
    for (unsigned round = 1; round <= rounds; round++)
        for (unsigned i = 0; i < G_N_ELEMENTS(variants); i++) {
            double luck = i == 0 ? 1 : round % 2 ? 1.02 : 0.98;
            TrialRecord record = {workload,
                                  variants[i].name,
                                  variants[i].role,
                                  i,
                                  round,
                                  VERDICT_INCONCLUSIVE,
                                  1 / (variants[i].speedup * luck),
                                  1,
                                  {0},
                                  "f",
                                  ""};
            assert_true(trial_log_append(log, &record, NULL));
        }
}

/* Returns the folder that holds results/run. */
static char *made_up_run(unsigned rounds_of_last)
{
    static const char *const files[][2] = {
        {"results/run/manifest.csv", "key,value\nformat,1\nmachine,Abacus <9>\n"},
        {"results/run/suites.csv", "suite,study,title,note,repeats,budget,strategies\n"
                                   "s,matrix,Title,A note.,10,,a/one a/two a/three\n"},
        {"results/run/workloads.csv", "suite,workload,file,function,init,settings,bytes,operations,checksum\n"
                                      "s,big,big.c,f,,n=1,1024,2e9,x\ns,flat,flat.c,f,,,1024,,x\n"},
        {"results/run/proposals.csv",
         "suite,workload,strategy,kind,detail,search_seconds,file,checksum\n"
         "s,big,a/one,variant,tiled,0,one.c,x\ns,big,a/two,variant,,0,two.c,x\ns,big,a/three,unchanged,as it is,0,,\n"
         "s,flat,a/one,variant,,0,one.c,x\ns,flat,a/two,variant,,0,two.c,x\n"
         "s,flat,a/three,not-applicable,i < n is no loop,0,,\n"},
    };
    char *folder = temp_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_free(temp_file(folder, files[i][0], files[i][1]));
    g_autofree char *path = g_build_filename(folder, "results/run/trials.csv", NULL);
    g_autoptr(TrialLog) log = trial_log_open(path, NULL, NULL);
    add_trials(log, "s/big", ROUNDS, 4, 0.5);
    add_trials(log, "s/flat", rounds_of_last, 1, 0.8);
    return folder;
}

static void the_findings_are_computed_from_the_trials(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = made_up_run(ROUNDS);
    g_auto(CommandRun) run = run_cachetrial(folder, "report", "results/run/", NULL);
    assert_status(run, 0);
    assert_contains(run.out, "1 of 2 kernels got faster");
    assert_contains(run.out, "geometric mean speedup is 2.00×");
    assert_contains(run.out, "big: a/one is 4.00× as fast as the original (95% interval 3.92–4.08): 1.00 s down to "
                             "250 ms, or 8.00 GFLOP/s.");
    assert_contains(run.out, "For flat, no strategy was shown to be faster.");
    assert_contains(run.out, "2 variants lost to the original. The worst is a/two on big, at 0.50× (0.49–0.51).");
    assert_contains(run.out, "could not be told from the original: a/one on flat");
    assert_contains(run.out, "within ±2.0%");
    assert_lacks(run.out, "unfinished");

    g_autofree char *page = read_file(folder, "plots/run/index.html");
    assert_contains(page, "Abacus &lt;9&gt;");
    assert_contains(page, "i &lt; n is no loop");
    assert_contains(page, "href=\"./../../results/run/one.c\"");
    g_autofree char *map = read_file(folder, "plots/run/s-heat-map.svg");
    assert_contains(map, "4.00×");
    assert_contains(map, "unchanged");
    assert_contains(map, "A note.");
}

static void an_unfinished_comparison_is_not_judged(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = made_up_run(ROUNDS - 1);
    g_auto(CommandRun) run = run_shell(folder, "PATH=/nowhere \"$CACHETRIAL\" report results/run --out there");
    assert_status(run, 0);
    assert_contains(run.err, "gnuplot is not installed");
    assert_contains(run.out, "unfinished: 1 of its 2 kernels");
    assert_lacks(run.out, "flat");
    g_autofree char *page = read_file(folder, "there/plots/run/index.html");
    assert_contains(page, "unfinished");
    assert_lacks(page, "<img");
}

static void a_spreadsheet_changes_nothing(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = made_up_run(ROUNDS);
    g_auto(CommandRun) run = run_shell(
        folder, "set -e; report() { PATH=/nowhere \"$CACHETRIAL\" report results/run; }; report > before\n"
                "for file in results/run/*.csv; do\n" /* a mark, sorted rows, CRLF and no last line end */
                "  { printf '\\357\\273\\277'; head -n 1 $file; tail -n +2 $file | sort; } | sed 's/$/\\r/' > saved\n"
                "  head -c -2 saved > $file\n"
                "done; report > after; diff before after");
    assert_status(run, 0);
}

static void a_damaged_folder_is_bad_input(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"rm manifest.csv", "there is no manifest.csv"},
        {"rm suites.csv", "no suite has started"},
        {"sed -i s/format,1/format,2/ manifest.csv", "the format version is '2'"},
        {"sed -i s/,matrix,/,other,/ suites.csv", "suites.csv:2: there is no study"},
        {"sed -i s/,10,/,ten,/ suites.csv", "suites.csv:2:"},
        {"sed -i s/unchanged/same/ proposals.csv", "proposals.csv:4: the kind is 'same'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = made_up_run(ROUNDS);
        g_autofree char *script = g_strconcat("cd results/run; ", cases[i][0], "; \"$CACHETRIAL\" report .", NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_findings_are_computed_from_the_trials),
        cmocka_unit_test(an_unfinished_comparison_is_not_judged),
        cmocka_unit_test(a_spreadsheet_changes_nothing),
        cmocka_unit_test(a_damaged_folder_is_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
