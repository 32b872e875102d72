/* `run --shard` and the merge in `report`, as their user runs them. */
#include "support/support.h"

#include "table/csv.h"

/* Figures take longer than these trials, so gnuplot is left out of the PATH. */
#define PRELUDE                                                                                                        \
    "ct() { PATH=$PWD/bin \"$CACHETRIAL\" \"$@\"; }\n"                                                                 \
    "run() { ct run --cflags -O1 --cache 4K:4:64 --name r \"$@\"; }\n"
#define SHARD(index) "results/r/shards/" #index "-of-2"

static void check(const char *folder, const char *script, int status, const char *message)
{
    g_autofree char *whole = g_strconcat(PRELUDE, script, NULL);
    g_auto(CommandRun) run = run_shell(folder, whole);
    assert_status(run, status);
    g_autofree char *both = g_strconcat(run.out, run.err, NULL);
    assert_contains(both, message);
}

static char *project(void)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "k.c",
                     "void k(int n, const double a[n][n], double b[n][n])\n{\n    for (int i = 0; i < n; i++)\n"
                     "        for (int j = 0; j < n; j++)\n            b[i][j] += a[j][i];\n}\n"));
    g_free(temp_file(folder, "m.ini",
                     "[claim sane]\nsays = It runs.\nrule = speedup(b, order/132) > 0\n"
                     "[suite]\nrepeats = 1\nstrategies = order/132\n"
                     "[workloads]\na = k.c --set n=8\nb = k.c --set n=40\nc = k.c --set n=9\n"));
    /* Its name starts like the other's tables, and its workloads are called the same. */
    g_free(temp_file(folder, "m-s.ini",
                     "[suite]\nstudy = search\nstrategies = eo\ntiles = 4\nunrolls = 1\nleaders = 1\nretimes = 2\n"
                     "seeds = 5\nrepeats = 1\n[workloads]\na = k.c --set n=8\nb = k.c --set n=8\n"));
    check(folder, "mkdir bin; for tool in cc as ld; do ln -s \"$(command -v $tool)\" bin; done", 0, "");
    return folder;
}

static void assert_same_but_for_timings(const char *folder, const char *name)
{
    static const char timed[] = "seconds|speedup|gflops|noise|drift|calls|verdict|repeats_needed|^executions_|"
                                "^(value|low|high|measure)$";
    g_autofree char *whole_name = g_build_filename("whole/results/r", name, NULL);
    g_autofree char *merged_name = g_build_filename("results/r", name, NULL);
    g_autoptr(Table) whole = saved_table(folder, whole_name), merged = saved_table(folder, merged_name);
    assert_int_equal(table_column_count(merged), table_column_count(whole));
    assert_int_equal(table_row_count(merged), table_row_count(whole));
    assert_int_not_equal(table_row_count(whole), 0);
    for (size_t i = 0; i < table_column_count(whole); i++) {
        const char *column = table_column_name(whole, i);
        assert_string_equal(table_column_name(merged, i), column);
        if (g_regex_match_simple(timed, column, 0, 0) ||
            (g_str_equal(name, "claims.csv") && g_str_equal(column, "detail")))
            continue;
        for (size_t row = 0; row < table_row_count(whole); row++)
            assert_string_equal(table_text(merged, row, column), table_text(whole, row, column));
    }
}

static void shards_at_once_give_the_tables_of_a_whole_run(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    check(folder, "run m.ini m-s.ini --out whole", 0, "Report:");
    check(folder, "run m.ini m-s.ini --shard 1/2 & run m-s.ini m.ini --shard 2/2 && wait $!", 0,
          "cachetrial report results/r");
    check(folder, "ct report results/r", 0, "Claims: 1 inconclusive (sane)");
    check(folder, "cat results/r/claims.csv", 0, "×, from too few rounds for an interval");
    static const char *const tables[] = {
        "suites.csv", "workloads.csv", "rules.csv",          "proposals.csv",      "trials.csv",    "summary.csv",
        "claims.csv", "m-cells.csv",   "m-s-benchmarks.csv", "m-s-executions.csv", "m-s-cells.csv", "spaces/m-s/b.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        assert_same_but_for_timings(folder, tables[i]);
    check(folder,
          "list() { (cd $1 && find . -type f ! -path './shards*' | sort); }; list whole/results/r > files; "
          "list results/r | diff files - && cat results/r/shards.csv",
          0, "m,a,2\nm,b,1\nm,c,2\n");
    check(folder, "cut -d, -f1 " SHARD(2) "/trials.csv | grep '^m/' | uniq | tr '\\n' +", 0, "m/a+m/c+");
}

/* Each change is made to a copy of a finished pair of shards, and must leave that as it is. */
static void check_refusals(const char *folder)
{
    static const char *const cases[][3] = {
        {"sed -i 's/^machine,.*/machine,Other/' " SHARD(2) "/manifest.csv", "ct report results/r",
         "2-of-2 has machine 'Other', but"},
        {"sed -i 's/^seed,1/seed,2/' " SHARD(2) "/manifest.csv", "ct report results/r", "has seed '2', but"},
        {"sed -i s/n=9/n=10/ " SHARD(2) "/workloads.csv", "ct report results/r", "m/c with settings 'n=9', but"},
        {"sed -i s/sha256:/sha256:0/ " SHARD(1) "/workloads.csv", "ct report results/r", "different sources"},
        {"sed -i 2d " SHARD(1) "/rules.csv", "ct report results/r", "has the claim m/sane, but"},
        {"mkdir results/r/shards/1-of-3", "ct report results/r", "shards of 2 and of 3"},
        {"sed -i /^shards,/d results/r/manifest.csv", "ct report results/r", "results of its own"},
        {"rm -r " SHARD(2), "run m.ini --shard 2/2 --seed 2", "began with seed '1'"},
        {"", "run m.ini", "give --shard I/2"},
        {"", "run m.ini --shard 1/3", "give --shard I/2"},
        {"rm -r results/r/shards", "run m.ini --shard 1/2", "not in shards"},
        {"echo 'd = k.c --set n=50' >> m.ini", "run m.ini --shard 1/2", "m/b would move to shard 2"},
    };
    check(folder, "mv results kept", 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strdup_printf("rm -rf results before; cp -r kept results; %s\ncp -r results before; %s; status=$?\n"
                            "diff -r before results && exit $status",
                            cases[i][0], cases[i][1]);
        check(folder, script, 2, cases[i][2]);
    }
}

static void absent_shards_are_named_and_foreign_ones_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    check(folder, "run m.ini --shard 1/2", 0, "Shard 1 of 2 is finished. It has m/b.");
    check(folder, "ct report results/r", 1, "Shard 2 of 2 is missing");
    check(folder, "cat plots/r/index.html", 0, "Shard 2 of 2 is missing");

    check(folder,
          "mkdir one; cp -r results one; rm -r one/results/r/shards; run m.ini --out one && "
          "grep -c ^m/ one/results/r/trials.csv",
          0, "\n9\n");

    /* As a kill would leave it: without its last file, and in the middle of a row. */
    check(folder, "run m.ini --shard 2/2 && cd " SHARD(2) " && rm summary.csv && truncate -s -30 trials.csv", 0, "");
    check(folder, "ct report results/r", 1, "Shard 2 of 2 is unfinished");
    check(folder, "run m.ini --shard 2/2 && ct report results/r && grep -c ^m/ results/r/trials.csv", 0, "\n9\n");
    check_refusals(folder);
}

static void a_bad_shard_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const texts[] = {"0/2", "3/2", "2", "1/0", "1/2/3", "-1/2", "1/1001", "a/b", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_auto(CommandRun) run = run_cachetrial(NULL, "run", "matrix", "--shard", texts[i], NULL);
        assert_status(run, 2);
        assert_contains(run.err, "give I/N");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_at_once_give_the_tables_of_a_whole_run),
        cmocka_unit_test(absent_shards_are_named_and_foreign_ones_refused),
        cmocka_unit_test(a_bad_shard_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
