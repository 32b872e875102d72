#include "support/support.h"

#include <string.h>

/* Its innermost loop is one chain of dependent sums, which any register tile beats many times over. */
#define PRODUCT                                                                                                        \
    "void product(int n, const float *a, const float *b, float *c)\n{\n"                                               \
    "    for (int i = 0; i < n; i++)\n        for (int j = 0; j < n; j++) {\n            float sum = 0;\n"             \
    "            for (int k = 0; k < n; k++)\n                sum += a[i * n + k] * b[k * n + j];\n"                   \
    "            c[i * n + j] = sum;\n        }\n}\n"
#define RECURRENCE "void scan(int n, double x[n])\n{\n    for (int i = 1; i < n; i++)\n        x[i] += x[i - 1];\n}\n"

static char *folder_with(const char *text)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "in.c", text));
    return folder;
}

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

static void when_nothing_wins_the_original_is_written(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(RECURRENCE);
    g_auto(CommandRun) run = run_cachetrial(folder, "tune", "in.c", "-o", "out.c", "--set", "n=1000", NULL);
    assert_status(run, 0);
    assert_contains(run.out, "Wrote the original to out.c");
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
        cmocka_unit_test(when_nothing_wins_the_original_is_written),
        cmocka_unit_test(a_loop_that_is_not_understood_gets_its_line_and_reason),
        cmocka_unit_test(bad_usage_is_refused_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
