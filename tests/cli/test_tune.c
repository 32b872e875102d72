#include "support/support.h"
#include "table/csv.h"

#include <string.h>

/* Its innermost loop is one chain of dependent sums, which any register tile beats many times over. */
#define PRODUCT                                                                                                        \
    "void product(int n, const float *a, const float *b, float *c)\n{\n"                                               \
    "    for (int i = 0; i < n; i++)\n        for (int j = 0; j < n; j++) {\n            float sum = 0;\n"             \
    "            for (int k = 0; k < n; k++)\n                sum += a[i * n + k] * b[k * n + j];\n"                   \
    "            c[i * n + j] = sum;\n        }\n}\n"
#define RECURRENCE "void scan(int n, double x[n])\n{\n    for (int i = 1; i < n; i++)\n        x[i] += x[i - 1];\n}\n"

static void the_output_is_a_drop_in_at_other_sizes_and_its_trials_resume(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(PRODUCT);
    const char *command = "\"$CACHETRIAL\" tune in.c -o out.c --set n=128 --budget 3 --repeats 12 --csv --out kept";
    g_auto(CommandRun) tune = run_shell(folder, command);
    assert_status(tune, 0);
    assert_true(g_str_has_prefix(tune.out, "variant,median_seconds,speedup,speedup_low,speedup_high,verdict"));
    assert_contains(tune.out, ",faster,");
    g_autofree char *tuned = read_file(folder, "out.c");
    assert_contains(tuned, "register tile");

    g_auto(CommandRun) bench =
        run_cachetrial(folder, "bench", "in.c", "out.c", "--set", "n=53", "--repeats", "1", NULL);
    assert_status(bench, 0);

    g_autofree char *trials = read_file(folder, "kept/trials.csv");
    g_auto(CommandRun) again = run_shell(folder, command);
    assert_string_equal(again.out, tune.out);
    g_autofree char *trials_after = read_file(folder, "kept/trials.csv");
    assert_string_equal(trials_after, trials);
}

static void each_of_the_papers_strategies_tunes_a_users_kernel(void **state)
{
    (void)state;
    static const char *const strategies[] = {"eo", "exec-cs", "exec-cm", "mod-cs1", "mod-cs2", "mod-cm"};
    g_autofree char *folder = folder_with(PRODUCT);
    for (size_t s = 0; s < G_N_ELEMENTS(strategies); s++) {
        g_auto(CommandRun) run =
            run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=40", "--cache", "8K:2:32", "--budget",
                           "1", "--repeats", "6", "--strategy", strategies[s], "--out", strategies[s], NULL);
        assert_status(run, 0);
        g_autofree char *path = g_build_filename(folder, strategies[s], "executions.csv", NULL);
        g_autoptr(Table) journal = table_read(path, NULL, NULL);
        assert_int_equal(table_row_count(journal), 1);
        assert_string_equal(table_text(journal, 0, "outcome"), "ran");
        assert_contains(table_text(journal, 0, "candidate"), "; tiles of ");
    }
}

/* The tile of b and a row of a are 4 (T * T + T) bytes, and the sum a line: T = 31 fits in 4096, and 32 does not. */
static void gamma_bounds_the_tile_and_a_filter_may_admit_nothing(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(PRODUCT);
    g_auto(CommandRun) fits =
        run_shell(folder, "\"$CACHETRIAL\" tune in.c -o out.c --set n=64 --cache 16K:2:32 --budget 1 --repeats 6 "
                          "--strategy mod-cm --gamma 25% --out kept >&2 && cat kept/executions.csv");
    assert_status(fits, 0);
    assert_contains(fits.out, "tiles of 31 j by 31 k");
    g_auto(CommandRun) none =
        run_shell(folder, "\"$CACHETRIAL\" tune in.c -o out.c --set n=64 --cache 1M:2:32 --strategy exec-cm");
    assert_status(none, 0);
    assert_contains(none.out, "Wrote the original to out.c: no tile's working set");
}

static void an_interrupted_search_goes_on_and_another_is_refused(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(PRODUCT);
    const char *command = "\"$CACHETRIAL\" tune in.c -o out.c --set n=40 --budget 5 --repeats 6 --out kept";
    g_autofree char *script = g_strdup_printf("%s && rm kept/trials.csv kept/winner.* && head -n 4 kept/executions.csv "
                                              ">before && cp before kept/executions.csv"
                                              " && printf tune,tune/au >>kept/executions.csv && %s",
                                              command, command);
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, 0);
    assert_contains(run.err, "resuming the search of tune/auto");
    g_autofree char *before = read_file(folder, "before");
    g_autofree char *after = read_file(folder, "kept/executions.csv");
    assert_true(g_str_has_prefix(after, before));
    g_autoptr(Table) journal = table_parse("after", after, strlen(after), NULL, NULL);
    assert_int_equal(table_row_count(journal), 5);

    static const char *const changes[][2] = {{"--strategy order/132", "strategy"},
                                             {"--budget 6", "budget"},
                                             {"--alpha 0.5", "alpha"},
                                             {"--cache 8K:2:32", "caches"},
                                             {"--cflags -O1", "cflags"}};
    for (size_t c = 0; c < G_N_ELEMENTS(changes); c++) {
        g_autofree char *changed = g_strjoin(" ", command, changes[c][0], NULL);
        g_auto(CommandRun) refused = run_shell(folder, changed);
        assert_status(refused, 2);
        assert_contains(refused.err, changes[c][1]);
    }
}

static void when_nothing_wins_the_original_is_written(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(RECURRENCE);
    g_auto(CommandRun) run = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=1000", NULL);
    assert_status(run, 0);
    assert_contains(run.out, "Wrote the original to out.c: in.c:3: its dependences allow");
    g_autofree char *written = read_file(folder, "out.c");
    assert_string_equal(written, RECURRENCE);
}

static void a_loop_that_is_not_understood_gets_its_line_and_reason(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(
        "void f(int n, double x[n], const int at[n])\n{\n    for (int i = 0; i < n; i++)\n        x[at[i]] += 1;\n}\n");
    g_auto(CommandRun) run = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=100", NULL);
    assert_status(run, 0);
    assert_contains(run.err, "in.c:4: ");
    assert_contains(run.out, "Wrote the original to out.c");
}

static void bad_usage_is_refused_before_anything_is_written(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"in.c --set n=8", "-o OUT.c"},
        {"in.c -o ./in.c --set n=8", "would overwrite the original"},
        {"in.c -o nowhere/out.c --set n=8", "cannot be written"},
        {"in.c -o out.c", "--set n="},
        {"in.c -o out.c --set n=8 --repeats 3", "--repeats 6 or more"},
        {"in.c -o out.c --set n=8 --strategy best", "choose from"},
        {"in.c -o out.c --set n=8 --alpha 2", "alpha"},
        {"in.c -o out.c --set n=8 --time soon", "--time"},
        {"in.c -o out.c --set n=8 --strategy eo --threads 2", "no use for --threads"},
        {"absent.c -o out.c", "absent.c"},
    };
    g_autofree char *folder = folder_with(RECURRENCE);
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autofree char *script =
            g_strconcat("\"$CACHETRIAL\" tune ", cases[c][0], "; status=$?; ls; exit $status", NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[c][1]);
        assert_string_equal(run.out, "in.c\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_output_is_a_drop_in_at_other_sizes_and_its_trials_resume),
        cmocka_unit_test(each_of_the_papers_strategies_tunes_a_users_kernel),
        cmocka_unit_test(gamma_bounds_the_tile_and_a_filter_may_admit_nothing),
        cmocka_unit_test(an_interrupted_search_goes_on_and_another_is_refused),
        cmocka_unit_test(when_nothing_wins_the_original_is_written),
        cmocka_unit_test(a_loop_that_is_not_understood_gets_its_line_and_reason),
        cmocka_unit_test(bad_usage_is_refused_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
