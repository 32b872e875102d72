/* The locality study as its user runs it, on a program whose misses can be counted on paper. */
#include "support/support.h"

#define RUN "\"$CACHETRIAL\" run s.ini --name r"
#define SUITE "[suite]\nstudy = locality\nrepeats = 6\n[workloads]\n"

/* It goes 100 times over N lines that are 256 bytes apart, or with `spread` 288. */
static const char PROGRAM[] =
    "#include <stdlib.h>\n_Alignas(4096) volatile char data[1 << 16];\n"
    "__attribute__((noinline)) int walk(int n, int step) { int sum = 0;\n"
    "  for (int pass = 0; pass < 100; pass++) for (int i = 0; i < n; i++) sum += data[i * step];\n  return sum; }\n"
    "int puts(const char *);\nint main(int argc, char **argv) { if (*argv[2] == 'c') abort();\n"
    "  puts(*argv[2] == 'w' ? \"other\" : \"same\"); return walk(atoi(argv[1]), *argv[2] == 's' ? 288 : 256); }\n";

static char *project(const char *suite)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "p.c", PROGRAM));
    g_free(temp_file(folder, "s.ini", suite));
    return folder;
}

static void claims_are_decided_at_the_case_and_over_the_sweep(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project(
        SUITE
        "w = p.c --cflags -O1 --run 8 --function walk --versions 'packed spread' --cache 512:2:32 \\\n"
        "  --history 4 --sizes '2 8' --caches '512:2:32 4K:2:32'\n"
        "t = p.c --cflags -O1 --run 8 --versions 'packed spread'\n"
        "[claim conflicts]\nsays = x\nrule = kind(w, packed, data, conflict) > 90% and rank(w, packed, data) = 1\n"
        "[claim worse]\nsays = x\nrule = cut(w, spread, packed) < 50%\n"
        "[claim untimed]\nsays = x\nrule = speedup(w, spread, packed) > 0\n"
        "[claim timed]\nsays = x\nrule = speedup(t, spread, packed) > 0\n");
    g_auto(CommandRun) run = run_shell(folder, RUN "; ls plots/r");
    assert_status(run, 0);
    g_autoptr(Table) claims = saved_table(folder, "results/r/claims.csv"),
                     set = saved_table(folder, "results/r/s-set.csv");
    static const char *const verdicts[] = {"reproduced", "not-reproduced", "inconclusive", "reproduced"};
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
        assert_string_equal(table_text(claims, i, "verdict"), verdicts[i]);
    /* Eight lines take turns in two ways: after the cold misses, every access is a conflict. */
    assert_near(table_number(claims, 0, "value"), 0.99, 1e-9);
    assert_near(table_number(claims, 1, "value"), 0.99, 0.01);
    /* Two lines fit in a set, and the larger cache has a set for each of the eight. */
    assert_contains(run.out, "Of 4 sizes and caches for w: conflicts at 1, worse at 3.");
    static const char *const operations[] = {"load", "load", "replace", "replace", "load", "hit", "hit", "hit"};
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        assert_string_equal(table_text(set, i, "operation"), operations[i]);
    static const char *const figures[] = {"s-variables-w.svg", "s-overview-t.pdf", "s-set-w.svg", "s-sweep-worse.svg"};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        assert_contains(run.out, figures[i]);
    g_autoptr(Table) versions = saved_table(folder, "results/r/raw/s/w.csv");
    assert_contains(table_text(versions, 0, "advice"), "`data`");

    /* As if it had been stopped between writing the tables and the raw file. */
    g_auto(CommandRun) resumed = run_shell(
        folder, "set -e; for table in sweep trials; do cat results/r/*$table.csv >$table; done\n"
                "rm results/r/raw/s/w.csv; " RUN "; cmp sweep results/r/s-sweep.csv; cmp trials results/r/trials.csv");
    assert_status(resumed, 0);
}

static void a_version_that_is_wrong_or_crashes_fails_the_run(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project(SUITE "a = p.c --cflags -O1 --run 8 --versions 'packed wrong'\n"
                                            "b = p.c --cflags -O1 --run 8 --versions 'packed crash'\n");
    g_auto(CommandRun) run = run_shell(folder, RUN);
    assert_status(run, 1);
    assert_contains(run.out, ", wrong: ");
    g_autoptr(Table) failures = saved_table(folder, "results/r/failures.csv");
    assert_contains(table_text(failures, 0, "detail"), "with the arguments 8 crash it was killed");
}

static void a_bad_suite_is_refused_before_anything_runs(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {SUITE "w = p.c\n", "w has no --versions"},
        {SUITE "w = p.c --versions 'a a'\n", "s.ini:5: "},
        {SUITE "w = p.c --versions a --cache 3K\n", "s.ini:5: "},
        {SUITE "w = p.c --versions a --run 1 --sizes 4\n", "half a sweep"},
        {SUITE "w = p.c --versions a\n[claim c]\nsays = x\nrule = hits(w, b) > 1%\n", "w has no version 'b'"},
        {SUITE "w = p.c --versions a\n[claim c]\nsays = x\nrule = kind(w, a, v, warm) > 1%\n",
         "no kind of miss 'warm'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = project(cases[i][0]);
        g_auto(CommandRun) run = run_shell(folder, RUN);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claims_are_decided_at_the_case_and_over_the_sweep),
        cmocka_unit_test(a_version_that_is_wrong_or_crashes_fails_the_run),
        cmocka_unit_test(a_bad_suite_is_refused_before_anything_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
