#include "base/version.h"
#include "support/support.h"

static void help_and_version_go_to_stdout(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_shell(NULL, "set -e; export LC_ALL=C; \"$CACHETRIAL\" --help; "
                                             "\"$CACHETRIAL\" --version; \"$CACHETRIAL\" help doctor");
    assert_status(run, 0);
    assert_contains(run.out, "Commands:");
    assert_contains(run.out, "cachetrial " CACHETRIAL_VERSION);
    assert_contains(run.out, "cachetrial doctor [OPTION...]");
    assert_string_equal(run.err, "");
}

static void bad_usage_exits_with_two_and_says_why(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"", "no command given"},
                                           {"frobnicate", "no command 'frobnicate'"},
                                           {"doctor --frob", "see `cachetrial doctor --help`"},
                                           {"doctor été", "unexpected argument 'été'"},
                                           {"doctor --cpu", "--cpu"},
                                           {"doctor --cpu 1x", "--cpu is '1x'; give a whole number"},
                                           {"doctor --cpu=-1", "--cpu is '-1'"},
                                           {"doctor --cpu 99999", "CPU 99999 is not one"},
                                           {"bench --repeats 0", "--repeats is '0'"},
                                           {"bench --seed 4294967296", "from 0 to 4294967295"},
                                           {"bench --timeout nan", "--timeout is 'nan'"},
                                           {"bench --timeout 1,5", "such as 2.5"},
                                           {"bench --out ''", "--out is empty"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("LC_ALL=C \"$CACHETRIAL\" ", cases[i][0], NULL);
        g_auto(CommandRun) run = run_shell(NULL, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
        assert_string_equal(run.out, "");
    }
}

static void output_that_cannot_be_written_is_a_failure(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_shell(NULL, "\"$CACHETRIAL\" --help >/dev/full");
    assert_status(run, 1);
    assert_contains(run.err, "standard output: cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_stdout),
        cmocka_unit_test(bad_usage_exits_with_two_and_says_why),
        cmocka_unit_test(output_that_cannot_be_written_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
