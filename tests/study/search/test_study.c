/* The search study as its user runs it. */
#include "support/support.h"

#include "study/study.h"
#include "table/csv.h"

#define RUN "\"$CACHETRIAL\" run s.ini --name r --cflags -O1 --cache 4K:4:64"

enum { TILES = 8, UNROLLS = 2, RETIMES = 2, SEEDS = 5, REPEATS = 3 };

static char *project(void)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "k.c",
                     "void add(int n, const double a[n][n], double b[n][n])\n{\n    for (int i = 0; i < n; i++)\n"
                     "        for (int j = 0; j < n; j++)\n            b[i][j] += a[j][i];\n}\n"
                     "void stray(int n, double a[8][8])\n{\n    for (int i = 0; i < n; i++)\n"
                     "        for (int j = 0; j < 8; j++)\n            a[i][j] = 0 / (a[i][j] - a[i][j]);\n}\n"
                     "void line(double a[8]) { for (int i = 0; i < 8; i++) a[i] *= 2; }\n"));
    g_free(temp_file(folder, "s.ini",
                     "[claim runs]\nsays = It runs.\nrule = saving(auto, mine) > 0\n"
                     "[suite]\nstudy = search\nstrategies = eo mod-cs1 auto\ntiles = 2-16/2\nunrolls = 1 3\n"
                     "leaders = 2\nretimes = 2\nseeds = 5\nrepeats = 3\nconfirm_after = 4\n"
                     "[workloads]\nadd = k.c --function add --set n=37 --group mine\n"));
    return folder;
}

static Table *result_table(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, "results/r", name, NULL);
    Table *table = table_read(path, NULL, NULL);
    assert_non_null(table);
    return table;
}

static void check_each_point_was_swept_once_and_the_best_retimed(const char *folder)
{
    g_autoptr(Table) log = result_table(folder, "raw/s/add.csv");
    g_autoptr(Table) benchmarks = result_table(folder, "s-benchmarks.csv");
    g_autoptr(GHashTable) swept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned best_executions = 0;
    for (size_t row = 0; row < table_row_count(log); row++) {
        const char *tile = table_text(log, row, "tile"), *unroll = table_text(log, row, "unroll");
        assert_string_equal(table_text(log, row, "outcome"), "ok");
        if (g_str_equal(table_text(log, row, "phase"), "sweep"))
            assert_true(g_hash_table_add(swept, g_strjoin(" ", tile, unroll, NULL)));
        best_executions += g_str_equal(tile, table_text(benchmarks, 0, "best_tile")) &&
                           g_str_equal(unroll, table_text(benchmarks, 0, "best_unroll"));
    }
    assert_int_equal(g_hash_table_size(swept), TILES * UNROLLS);
    assert_int_equal(best_executions, 1 + RETIMES);
}

static void check_replay_repeats_the_studys_medians(const char *folder)
{
    g_autoptr(Table) executions = result_table(folder, "s-executions.csv");
    assert_int_equal(table_row_count(executions), 6);
    for (size_t row = 0; row < 3; row++) {
        g_autofree char *script = g_strdup_printf(
            "\"$CACHETRIAL\" replay results/r/spaces/s/add.csv --strategy %s --seeds %d --budget 400 --csv | "
            "tail -n +2 | cut -d, -f2 | sort -n | sed -n %dp",
            table_text(executions, row, "strategy"), SEEDS, SEEDS / 2 + 1);
        g_auto(CommandRun) replay = run_shell(folder, script);
        assert_near(g_ascii_strtod(replay.out, NULL), table_number(executions, row, "executions"), 1e-6);
    }
}

static void a_users_kernel_is_studied_through_kills_and_redrawn_from_the_csvs(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    g_auto(CommandRun) run = run_shell(
        folder,
        "killed() { " RUN " & while kill -0 $! && [ $(cat results/r/$1 | wc -l) -lt $2 ]; do sleep 0.002; done\n"
        "  kill -9 $!; wait $!; }\n"
        "{ killed raw/s/add.csv 8; killed raw/s/add.csv 21; killed proposals.csv 2; killed trials.csv 5; } "
        "> /dev/null 2>&1\n" RUN);
    assert_status(run, 0);
    assert_contains(run.out, "Claims: 1 reproduced (runs).");
    assert_lacks(run.out, "unfinished");
    check_each_point_was_swept_once_and_the_best_retimed(folder);
    check_replay_repeats_the_studys_medians(folder);
    g_autoptr(Table) cells = result_table(folder, "s-cells.csv");
    assert_int_equal(table_row_count(cells), 5);
    for (size_t row = 0; row < table_row_count(cells); row++)
        assert_near(table_number(cells, row, "rounds"), REPEATS, 0);

    g_auto(CommandRun) changed = run_shell(folder, "sed -i s/2-16/2-18/ s.ini; " RUN);
    assert_status(changed, 2);
    assert_contains(changed.err, "tiles");

    /* With a slower original there is a speedup to find, whatever the clock said. */
    g_auto(CommandRun) report = run_shell(
        folder, "set -e; mv plots before; rm -r k.c s.ini results/r/raw results/r/variants\n"
                "\"$CACHETRIAL\" report results/r; diff before/r/s-space-add.svg plots/r/s-space-add.svg\n"
                "sed -i -E '2s/^(([^,]*,){4})[^,]*/\\11/' results/r/s-benchmarks.csv\n"
                "\"$CACHETRIAL\" report results/r; cd plots/r\n"
                "ls s-trade-off-eo.pdf s-trade-off-mod-cs1.pdf s-trade-off-auto.pdf s-executions.pdf s-seconds.pdf");
    assert_status(report, 0);
}

static void an_original_that_fails_is_left_out(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project();
    g_auto(CommandRun) run = run_shell(folder, "sed -i 's/add --set n=37/stray --set n=8/' s.ini; " RUN);
    assert_status(run, 1);
    assert_contains(run.out, "add is left out");
    assert_contains(run.out, "1 inconclusive (runs)");
    assert_lacks(run.out, "unfinished");
}

/* The compiler refuses first one unroll factor, and then every tiled variant. */
static void points_that_fail_are_counted_and_the_rest_are_studied(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {{"b.i.+.2", "8 of add", "add,best-point,inconclusive"},
                                           {"_tile", "16 of add", "add,best-point,not-applicable"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = project();
        g_autofree char *compiler = g_strdup_printf(
            "#!/bin/sh\nfor word; do case $word in *.c) grep -qs %s \"$word\" && exit 1; esac; done\nexec cc \"$@\"\n",
            cases[i][0]);
        g_free(temp_file(folder, "fussy", compiler));
        g_auto(CommandRun) run = run_shell(folder, "chmod +x fussy; PATH=$PWD:$PATH " RUN " --cc fussy");
        assert_status(run, 1);
        assert_contains(run.out, cases[i][1]);
        g_autofree char *cells = read_file(folder, "results/r/s-cells.csv");
        assert_contains(cells, cases[i][2]);
    }
}

static void a_mistake_is_reported_before_anything_is_written(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"s/ mod-cs1 / mod-cs /", "s.ini:6: "},
        {"s/ mod-cs1 / EO /", "list eo once"},
        {"s/2-16/16-2/", "s.ini:7: "},
        {"s/= 1 3/= 1 21/", "at most 20"},
        {"s/seeds = 5/seeds = 1/", "from 5 to"},
        {"s/leaders = 2/beta = 60%/", "gamma"},
        {"s/auto, mine/auto, yours/", "s.ini:3: no workload has --group yours"},
        {"s/saving(auto, mine)/reached(eo, 1, 9)/", "s.ini:3: '9' is no share"},
        {"s/add --set n=37/line/", "need two loops"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = project();
        g_autofree char *script =
            g_strdup_printf("sed -i '%s' s.ini; " RUN "; status=$?; test ! -e results && exit $status", cases[i][0]);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

static void the_paper_profile_has_the_papers_benchmarks_and_grid(G_GNUC_UNUSED void **state)
{
    g_autoptr(Suite) suite = suite_read("search", PROFILE_PAPER, NULL);
    assert_int_equal(suite->workloads->len, 63);
    g_autoptr(GArray) tiles = key_counts(g_hash_table_lookup(suite->keys, "tiles"));
    g_autoptr(GArray) unrolls = key_counts(g_hash_table_lookup(suite->keys, "unrolls"));
    assert_int_equal(tiles->len * unrolls->len, 2000);
    assert_false(suite->is_reduced);
    g_autoptr(Suite) standard = suite_read("search", PROFILE_STANDARD, NULL);
    assert_true(standard->is_reduced);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_users_kernel_is_studied_through_kills_and_redrawn_from_the_csvs),
        cmocka_unit_test(an_original_that_fails_is_left_out),
        cmocka_unit_test(points_that_fail_are_counted_and_the_rest_are_studied),
        cmocka_unit_test(a_mistake_is_reported_before_anything_is_written),
        cmocka_unit_test(the_paper_profile_has_the_papers_benchmarks_and_grid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
