/* The layout study as its user runs it. */
#include "support/support.h"

#include "study/study.h"
#include "table/csv.h"

#define RUN "\"$CACHETRIAL\" run mine/s.ini --name r --cache I=8K:1:64,32K:8:64,256K:8:64"
#define SUITE "[suite]\nstudy = layout\npopulation = 4\ngenerations = 2\nchildren = 1\nnewcomers = 1\nrepeats = 8\n"

enum { REPEATS = 8, STRATEGIES = 3 };

/* Its two functions collide in the cache that RUN assumes. It fails unless it runs beside its input. */
static const char PROGRAM[] =
    "#include <stdio.h>\n#include <unistd.h>\nvolatile unsigned total;\n"
    "__attribute__((noinline)) void callee(void) { __asm__(\".rept 256; nop; .endr\"); total++; }\n"
    "void filler(void) { __asm__ volatile(\".skip 8192 - 192\"); }\n"
    "__attribute__((noinline)) void caller(int n) { while (n-- > 0) callee(); }\n"
    "int main(int argc, char **argv) {\n  int n;\n  FILE *input = fopen(argv[1], \"r\");\n"
    "  if (!input || fscanf(input, \"%d\", &n) != 1) return 3;\n  caller(n);\n  usleep(5000);\n"
    "  printf(\"%u\\n\", argc > 2 ? (unsigned)getpid() : total);\n}\n";

static char *project(const char *suite)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "mine/p.c", PROGRAM));
    g_free(temp_file(folder, "mine/n.txt", "20000"));
    g_free(temp_file(folder, "mine/s.ini", suite));
    return folder;
}

static Table *result_table(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, "results/r", name, NULL);
    Table *table = table_read(path, NULL, NULL);
    assert_non_null(table);
    return table;
}

static size_t row_count(const char *folder, const char *name)
{
    g_autoptr(Table) table = result_table(folder, name);
    return table_row_count(table);
}

static void check_resuming_repeats_nothing(const char *folder)
{
    g_auto(CommandRun) resumed = run_shell(
        folder, "set -e; cd results/r; cp individuals.csv s-layouts.csv s-misses.csv ../..\n"
                "head -n 9 trials.csv >../../first; cp ../../first trials.csv; cd ../..; " RUN "\n"
                "for file in *.csv; do cmp $file results/r/$file; done; head -n 9 results/r/trials.csv | cmp - first");
    assert_status(resumed, 0);
    assert_int_equal(row_count(folder, "trials.csv"), 2 * REPEATS * (STRATEGIES + 2));
    g_auto(CommandRun) again = run_shell(folder, RUN);
    assert_contains(again.out, "already finished");
    g_auto(CommandRun) changed = run_shell(folder, "echo 'int more;' >>mine/p.c; " RUN);
    assert_status(changed, 2);
    assert_contains(changed.err, "p.c or a header of it has changed");
}

/* Puts in numbers whose figures are known. At -O2, ga takes 0.9 of the time and colouring 1.05; at -O0, 0.8 and 1. */
static const char KNOWN[] =
    "set -e; rm -r mine plots; cd results/r\n"
    "awk -F, -v OFS=, 'NR > 1 { o2 = $1 ~ /fast/; $7 = $5 * ($2 == \"ga\" ? (o2 ? .9 : .8) : $2 == \"coloring\" && o2 "
    "? 1.05 : 1) } 1' trials.csv >t; mv t trials.csv\n"
    "echo workload,strategy,detail,text_bytes,original_seconds,believed_speedup,search_seconds >s-layouts.csv\n"
    "for w in fast slow; do for s in ga coloring padded; do echo $w,$s,,9000,2,2,1 >>s-layouts.csv; done\n"
    "  awk 'BEGIN { print \"generation,mean_seconds,best_seconds\"; for (g = 2; g >= 0; g--) print g \",\" 2 - log(1 + "
    "g) / 5 \",\" 1 + g % 2 }' >raw/s/$w.csv; done\n"
    "printf '%s\\n' workload,strategy,cache,l1i,l2,source,detail,instructions,l1i_misses,l2i_misses "
    "fast,original,host,a,b,,,9,200,10 fast,ga,host,a,b,,,9,50,11 fast,coloring,host,a,b,,,9,100,10 "
    "slow,original,host,a,b,,,9,10,10 slow,coloring,host,a,b,,,9,50,10 >s-misses.csv\n"
    "cd ../..; \"$CACHETRIAL\" report results/r >/dev/null; cat plots/r/index.html; ls plots/r";

/* The medians of the times oppose the misses, but by far less than their noise. */
static void check_noise_decides_no_correlation(const char *folder)
{
    g_auto(CommandRun) run =
        run_shell(folder, "set -e; cd results/r; awk -F, -v OFS=, 'NR > 1 { k = n[$1 $2]++; $7 = $5 "
                          "* ($2 != \"ga\" ? 1 : k < 2 ? .5 : k < 4 ? 2 : 1.001) } 1' trials.csv >t; mv t trials.csv\n"
                          "cd ../..; \"$CACHETRIAL\" report results/r >/dev/null; cat plots/r/index.html");
    assert_contains(run.out, "correlation(O2) &gt; 0 is undecided: -1");
}

/* One search falls by 11% and the other rises by 5%, so their mean falls, but another two might not. */
static void check_luck_decides_no_fall(const char *folder)
{
    g_auto(CommandRun) run = run_shell(
        folder,
        "set -e; printf '%s\\n' generation,mean_seconds,best_seconds 0,2,1 1,2,1 2,2.1,1 >results/r/raw/s/slow.csv\n"
        "\"$CACHETRIAL\" report results/r >/dev/null; cat plots/r/index.html");
    assert_contains(run.out, "fall(mean) &gt; 0 is undecided: 3.0%");
}

#define CLAIM(rule) "[claim c" G_STRINGIFY(__COUNTER__) "]\nsays = So.\nrule = " rule "\n"

static void a_users_programs_are_studied_resumed_and_judged_from_the_csvs(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project(
        SUITE
        "caches = host\nsimulate = O2\ncounters = page-faults\n[workloads]\n"
        "fast = p.c --cflags '-O2 -fno-toplevel-reorder' --run n.txt\nslow = p.c --cflags -O0 --run '*.txt'\n" CLAIM(
            "gain(ga, all) > 0 and lead(ga, coloring, O2) > 0") CLAIM("wins(ga, original) > 0")
            CLAIM("wins(coloring, ga) > 0") CLAIM("best_gain(ga) > 0") CLAIM("extra_gain(ga, O0, O2) > 0")
                CLAIM("l1i_cut(ga, host, O2) > 0 and l2i_cut(ga, host, all) > 0 and l1i_cut(ga, athlon64, O2) > 0")
                    CLAIM("correlation(O2) > 0") CLAIM("luck(O0) > 0")
                        CLAIM("fit(mean) > 0 and fall(mean) > 0 and fit(best) > 0"));
    g_auto(CommandRun) run = run_shell(folder, RUN);
    assert_status(run, 0);
    assert_int_equal(row_count(folder, "s-layouts.csv"), 2 * STRATEGIES);
    assert_int_equal(row_count(folder, "raw/s/fast.csv"), 3);
    g_autoptr(Table) misses = result_table(folder, "s-misses.csv");
    assert_int_equal(table_row_count(misses), 3);
    assert_string_equal(table_text(misses, 0, "l1i"), "8K:1:64");
    assert_string_equal(table_text(misses, 2, "strategy"), "coloring");
    assert_true(table_number(misses, 0, "l1i_misses") - table_number(misses, 2, "l1i_misses") > 30000);
    g_autoptr(Counters) faults = counters_new("page-faults", -1, NULL, NULL);
    if (!faults->events[0].obstacle) {
        g_autoptr(Table) counted = result_table(folder, "s-counters.csv");
        assert_true(table_number(counted, 0, "count") > 10);
    }
    check_resuming_repeats_nothing(folder);

    g_auto(CommandRun) report = run_shell(folder, KNOWN);
    assert_status(report, 0);
    static const char *const expected[] = {
        "gain(ga, all) &gt; 0 holds: 15.0%",
        "lead(ga, coloring, O2) &gt; 0 holds: 15.0%",
        "wins(ga, original) &gt; 0 holds: 100.0%",
        "wins(coloring, ga) &gt; 0 fails: 0.0%",
        "best_gain(ga) &gt; 0 holds: 20.0%",
        "O0, O2) &gt; 0 holds: 10.0%",
        "l1i_cut(ga, host, O2) &gt; 0 holds: 75.0%",
        "l2i_cut(ga, host, all) &gt; 0 fails: -10.0%",
        "athlon64, O2) &gt; 0 is undecided: not measured",
        "correlation(O2) &gt; 0 holds: 1",
        "luck(O0) &gt; 0 holds: 30.0%",
        "fit(mean) &gt; 0 holds: 1",
        "fall(mean) &gt; 0 holds: 11.0%",
        "fit(best) &gt; 0 holds: 0.022",
        "Effects of coloring at -O2",
        "coloring -175.0% in L1I (+28.6% of all",
        "s-times-O0.pdf\n",
        "s-times-O2.svg\n",
        "s-convergence.svg\n",
        "s-believed.svg\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_contains(report.out, expected[i]);
    assert_lacks(report.out, "-march=native");
    check_noise_decides_no_correlation(folder);
    check_luck_decides_no_fall(folder);
}

static void a_program_that_is_missing_or_unsteady_costs_only_its_own_rows(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder =
        project(SUITE "strategies = coloring\ncaches = none\n[workloads]\n"
                      "absent = needs.c --package libabsent-dev --run n.txt\nfortran = f.f90\nfails = p.c --run "
                      "gone.txt\nunsteady = p.c --run 'n.txt pid'\nsound = p.c --run n.txt\n");
    g_free(temp_file(folder, "mine/needs.c", "#include \"absent.h\"\n"));
    g_free(temp_file(folder, "mine/f.f90", "end\n"));
    /* A compiler of this name has no gfortran to go with it. */
    g_auto(CommandRun) run = run_shell(folder, "ln -s \"$(command -v gcc)\" lone-gcc; " RUN " --cc ./lone-gcc");
    assert_status(run, 1);
    assert_contains(run.out, "absent is left out: its headers cannot be read; install libabsent-dev");
    assert_contains(run.out, "fortran is left out: there is no ");
    assert_contains(run.out, "exited with status 3");
    assert_contains(run.out, "changes from run to run");
    assert_lacks(run.out, "unfinished");
    assert_int_equal(row_count(folder, "s-programs.csv"), 1);

    g_auto(CommandRun) mended =
        run_shell(folder, "cp mine/p.c mine/absent.h; sed -i 's/gone/n/; s/pid./& --ignore ./' mine/s.ini; " RUN
                          " --cc ./lone-gcc");
    assert_status(mended, 0);
    assert_int_equal(row_count(folder, "s-programs.csv"), 4);
}

static void a_bad_suite_is_refused_with_its_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"p = p.c --set n=1", "s.ini:4: '--set' is not a program's flag"},
        {"p = p.c --run --cflags -O2", "s.ini:4: --run has no value"},
        {"p = gone.c", "s.ini:4: gone.c: there is no such file"},
        {"p = bundled:programs/gone.c", "programs/spectrum.c"},
        {"p = p.c --run '< n.txt'", "s.ini:4: --run < n.txt: only arguments"},
        {"p = p.c --cflags '-include gone.h'", "gone.h"},
        {"p = p.c\n[smoke]\nstrategies = best", "s.ini:6: strategies is 'best'"},
        {"p = p.c\n[suite]\ncaches = host 32K:8:64", "s.ini:6: caches is"},
        {"p = p.c\n[suite]\npopulation = 9", "s.ini:6: children and newcomers replace 9 of"},
        {"p = p.c\n[claim c]\nsays = So.\nrule = gain(ga, 3) > 0", "s.ini:7: the level is '3'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *suite = g_strconcat("[suite]\nstudy = layout\n[workloads]\n", cases[i][0], NULL);
        g_autofree char *folder = project(suite);
        g_auto(CommandRun) run = run_shell(folder, RUN);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

static void the_bundled_suite_keeps_to_the_paper(G_GNUC_UNUSED void **state)
{
    g_autoptr(Suite) paper = suite_read("layout", PROFILE_PAPER, NULL),
                     standard = suite_read("layout", PROFILE_STANDARD, NULL);
    assert_int_equal(paper->workloads->len, 14);
    assert_string_equal(g_hash_table_lookup(paper->keys, "generations"), "40");
    assert_string_equal(g_hash_table_lookup(standard->keys, "population"), "30");
    assert_true(key_number(g_hash_table_lookup(standard->keys, "generations")) >= 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_users_programs_are_studied_resumed_and_judged_from_the_csvs),
        cmocka_unit_test(a_program_that_is_missing_or_unsteady_costs_only_its_own_rows),
        cmocka_unit_test(a_bad_suite_is_refused_with_its_line),
        cmocka_unit_test(the_bundled_suite_keeps_to_the_paper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
